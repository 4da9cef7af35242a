/* The target object's array was never allocated. */
#include "targetDP.h"

int main(void) {
  static double values[4];
  struct { double *values; } host = {values}, *target;
  targetCalloc((void **)&target, sizeof host);
  copyDeepDoubleArrayToTarget(target, &host, &host.values, 4); // stops: NULL
  return 0;
}

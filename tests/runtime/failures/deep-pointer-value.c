/* The pointer's value is passed, and not its address. */
#include "targetDP.h"

int main(void) {
  static double values[4];
  struct { double *values; } host = {values}, *target;
  targetCalloc((void **)&target, sizeof host);
  copyDeepDoubleArrayToTarget(target, &host, host.values, 4); // stops: outside
  return 0;
}

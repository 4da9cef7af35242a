/* The host array was never allocated. */
#include "targetDP.h"

int main(void) {
  double *target;
  targetCalloc((void **)&target, 8 * sizeof(double));
  copyToTarget(target, NULL, 8); // stops: NULL
  return 0;
}

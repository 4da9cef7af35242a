/* A size in bytes is given where elements are counted. */
#include "targetDP.h"

int main(void) {
  double *target;
  targetCalloc((void **)&target, 8 * sizeof(double));
  targetZero(target, 8 * sizeof(double)); // stops: past
  return 0;
}

/* A reduction is one element too long. */
#include "targetDP.h"

int main(void) {
  double *target;
  targetCalloc((void **)&target, 8 * sizeof(double));
  targetDoubleSum(target, 9); // stops: past
  return 0;
}

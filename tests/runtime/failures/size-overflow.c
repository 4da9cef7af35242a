/* The number of elements does not fit a size_t. */
#include "targetDP.h"

int main(void) {
  double *target;
  targetCalloc((void **)&target, 8 * sizeof(double));
  targetAoS2SoA(target, (size_t)1 << 40, (size_t)1 << 40); // stops: overflows
  return 0;
}

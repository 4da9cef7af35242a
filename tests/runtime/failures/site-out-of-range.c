/* A list names a site beyond the lattice. */
#include "targetDP.h"

int main(void) {
  double host[16] = {0};
  double *target;
  targetCalloc((void **)&target, 8 * sizeof(double));
  copyToTargetSubset(target, host, (int[]){1, 4}, 2, 4, 2); // stops: range
  return 0;
}

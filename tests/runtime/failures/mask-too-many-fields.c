/* The target array is smaller than the lattice. */
#include "targetDP.h"

int main(void) {
  double host[16] = {0};
  double *target;
  targetCalloc((void **)&target, 8 * sizeof(double));
  copyFromTargetMasked(host, target, 4, 3, (char[]){1, 0, 0, 0}); // stops: past
  return 0;
}

/* The host's array is passed in place of its copy. */
#include "../parts/common.h"

__targetEntry__ void clear(double *x) {
  __targetTLPNoStride__(int i, N) x[i] = 0; // fault: E0601 argument `x`
}

int main(void) {
  double *x = malloc(N * sizeof *x); // note: on the host, by `malloc`
  clear __targetLaunch__(N)(x); // note: launched here
  free(x);
}

/* The host changes its array after the copy. */
#include "../parts/common.h"

__targetEntry__ void twice(double *x) {
  __targetTLPNoStride__(int i, N) x[i] *= 2; // fault: W0601 site 7
}

int main(void) {
  double *t_x;
  targetCalloc((void **)&t_x, N * sizeof *t_x);
  static double x[N] = {0};
  copyToTarget(t_x, x, sizeof x); // note: the last copy
  x[7] = 1; // note: the host changed it
  twice __targetLaunch__(N)(t_x);
  targetFree(t_x);
}

/* A copy counts elements for bytes. */
#include "../parts/common.h"

__targetEntry__ void twice(double *x) {
  __targetTLPNoStride__(int i, N) x[i] *= 2; // fault: E0607 site 13
}

int main(void) {
  double *t_x;
  targetMalloc((void **)&t_x, N * sizeof *t_x); // note: allocated here
  double x[N] = {0};
  copyToTarget(t_x, x, N);
  twice __targetLaunch__(N)(t_x);
  targetFree(t_x);
}

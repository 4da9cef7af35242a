/* The host refills what a kernel may still be reading. */
#include "../parts/common.h"

__targetEntry__ void copy(double *y, const double *x) {
  __targetTLPNoStride__(int i, N) y[i] = x[i]; // note: reads it here
}

int main(void) {
  double *x, *y;
  targetCallocUnified((void **)&x, N * sizeof *x);
  targetCallocUnified((void **)&y, N * sizeof *y);
  copy __targetLaunch__(N)(y, x);
  sink = x[5];
  x[5] = 1; // fault: E0609 targetSynchronize
  targetFree(x);
  targetFree(y);
}

/* Only the first launch is waited for. */
#include "../parts/common.h"

__targetEntry__ void clear(double *x) {
  __targetTLPNoStride__(int i, N) x[i] = 0;
}

int main(void) {
  double *x;
  targetMallocUnified((void **)&x, N * sizeof *x);
  clear __targetLaunch__(N)(x);
  targetSynchronize();
  sink = x[0];
  clear __targetLaunch__(N)(x);
  sink = x[1]; // fault: E0609 targetSynchronize
  targetFree(x);
}

/* `targetMallocHost` gives the host's memory. */
#include "../parts/common.h"

__targetEntry__ void clear(double *x) {
  __targetTLPNoStride__(int i, N) x[i] = 0; // fault: E0601 `targetMallocHost`
}

int main(void) {
  double *x;
  targetMallocHost((void **)&x, N * sizeof *x);
  clear __targetLaunch__(N)(x);
  targetFree(x);
}

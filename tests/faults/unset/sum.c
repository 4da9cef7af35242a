/* A reduction takes in the halo. */
#include "../parts/common.h"

__targetEntry__ void interior(double *x) {
  __targetTLPNoStride__(int i, N - 2) x[i + 1] = 1;
}

int main(void) {
  double *t_x;
  targetMalloc((void **)&t_x, N * sizeof *t_x);
  interior __targetLaunch__(N)(t_x);
  sink = targetDoubleSum(t_x, N); // fault: E0607 `targetDoubleSum`
  targetFree(t_x);
}

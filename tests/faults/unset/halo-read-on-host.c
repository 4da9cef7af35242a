/* Unset sites may be copied back, but not then used. */
#include "../parts/common.h"

__targetEntry__ void interior(double *x) {
  __targetTLPNoStride__(int i, N - 2) x[i + 1] = 1;
}

int main(void) {
  double *t_x;
  targetMalloc((void **)&t_x, N * sizeof *t_x);
  double x[N];
  interior __targetLaunch__(N)(t_x);
  copyFromTarget(x, t_x, sizeof x); // note: copied them
  sink = x[1];
  sink = x[0]; // fault: E0607 came from the target
  targetFree(t_x);
}

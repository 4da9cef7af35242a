/* The result is never fetched. */
#include "../parts/common.h"

__targetEntry__ void number(double *x) {
  __targetTLPNoStride__(int i, N) x[i] = i; // note: a kernel changed it
}

int main(void) {
  double *t_x;
  targetCalloc((void **)&t_x, N * sizeof *t_x);
  double *x = calloc(N, sizeof *x);
  copyToTarget(t_x, x, N * sizeof *x);
  number __targetLaunch__(N)(t_x);
  sink = x[3]; // fault: W0601 on the host
  free(x);
  targetFree(t_x);
}

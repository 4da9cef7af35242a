/* A total is read while others add to it. */
#include "../parts/common.h"

__targetEntry__ void count(double *total, double *x) {
  __targetTLPNoStride__(int i, N) {
    targetAtomicAdd(total, 1); // note: atomic write, at site 0
    if (i == N - 1) x[0] = *total; // fault: E0608 site 99
  }
}

int main(void) {
  double *t_x, *t_total;
  targetCalloc((void **)&t_x, N * sizeof *t_x);
  targetCalloc((void **)&t_total, N * sizeof *t_total);
  count __targetLaunch__(N)(t_total, t_x);
  targetFree(t_x);
  targetFree(t_total);
}

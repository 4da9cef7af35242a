/* A total has no first value. */
#include "../parts/common.h"

__targetEntry__ void count(double *total) {
  __targetTLPNoStride__(int i, N) targetAtomicAdd(total, 1); // fault: E0607 atomic
}

int main(void) {
  double *t_x;
  targetMalloc((void **)&t_x, N * sizeof *t_x);
  count __targetLaunch__(N)(t_x);
  targetFree(t_x);
}

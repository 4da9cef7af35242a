/* A parameter changes after it was copied. */
#include "../parts/common.h"

__targetConst__ double t_step;
static double step = 1;

__targetEntry__ void advance(double *x) {
  __targetTLPNoStride__(int i, N) x[i] += t_step; // fault: W0601 `t_step`
}

int main(void) {
  double *t_x;
  targetCalloc((void **)&t_x, N * sizeof *t_x);
  copyConstToTarget(&t_step, &step, sizeof step);
  step /= 2; // note: the host changed it
  advance __targetLaunch__(N)(t_x);
  targetFree(t_x);
}

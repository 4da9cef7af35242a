/* A table that a kernel is given, and does not name, stays on the host. */
#include "../parts/common.h"

static const double weights[4] = {1, 2, 3, 4};

__targetEntry__ void weigh(double *x, const double *w) {
  __targetTLPNoStride__(int i, N) x[i] *= w[i % 4]; // fault: E0601 `weights`
}

int main(void) {
  double *t_x;
  targetCalloc((void **)&t_x, N * sizeof *t_x);
  weigh __targetLaunch__(N)(t_x, weights);
  targetFree(t_x);
}

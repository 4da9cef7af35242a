/* A statement has several lines. */
#include "../parts/common.h"

__targetEntry__ void smooth(double *y, const double *x) {
  __targetTLPNoStride__(int i, N - 1) {
    y[i] = x[i] +
           x[i + 1] +
           x[i + 2] + // fault: E0604 site 98
           x[0];
  }
}

int main(void) {
  double *t_x, *t_y;
  targetCalloc((void **)&t_x, N * sizeof *t_x);
  targetCalloc((void **)&t_y, N * sizeof *t_y);
  smooth __targetLaunch__(N)(t_y, t_x);
  targetFree(t_x);
  targetFree(t_y);
}

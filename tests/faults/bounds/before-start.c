/* The first site has no left neighbour. */
#include "../parts/common.h"

__targetEntry__ void lag(double *y, const double *x) {
  __targetTLPNoStride__(int i, N) y[i] = x[i - 1]; // fault: E0604 element -1 of 100
}

int main(void) {
  double *t_x, *t_y;
  targetCalloc((void **)&t_x, N * sizeof *t_x); // note: allocated here
  targetCalloc((void **)&t_y, N * sizeof *t_y);
  lag __targetLaunch__(N)(t_y, t_x);
  targetFree(t_x);
  targetFree(t_y);
}

/* One member of two is copied. */
#include "../parts/common.h"

__targetConst__ struct { int sites, halo; } t_grid;

__targetEntry__ void clear(double *x) {
  __targetTLPNoStride__(int i, t_grid.sites) x[i] = t_grid.halo; // fault: E0607 offset 4
}

int main(void) {
  double *t_x;
  targetCalloc((void **)&t_x, N * sizeof *t_x);
  const int sites = N;
  copyConstToTarget(&t_grid.sites, &sites, sizeof sites);
  clear __targetLaunch__(N)(t_x);
  targetFree(t_x);
}

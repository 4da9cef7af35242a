/* The report names the lane. */
#include "../parts/common.h"

// flags: --vvl=4
__targetEntry__ void lead(double *y, const double *x) {
  __targetTLP__(int base, N - 1) {
    __targetILP__(int v) y[base + v] = x[base + v + 2]; // fault: E0604 site 98, lane 2
  }
}

int main(void) {
  double *t_x, *t_y;
  targetCalloc((void **)&t_x, N * sizeof *t_x);
  targetCalloc((void **)&t_y, N * sizeof *t_y);
  lead __targetLaunch__(N)(t_y, t_x);
  targetFree(t_x);
  targetFree(t_y);
}

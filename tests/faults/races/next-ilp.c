/* A lane reads what its neighbour wrote in an earlier ILP. */
#include "../parts/common.h"

// flags: --vvl=4
__target__ void fetch(double *y, const double *x) {
  __targetILP__(int v) y[v] = x[v ^ 1]; // fault: E0608 site 0, lane 0
}

__targetEntry__ void swap(double *y, double *x) {
  __targetTLP__(int base, N) {
    __targetILP__(int v) x[base + v] = v; // note: site 1, lane 1
    fetch(y + base, x + base);
  }
}

int main(void) {
  double *t_x, *t_y;
  targetCalloc((void **)&t_x, N * sizeof *t_x);
  targetCalloc((void **)&t_y, N * sizeof *t_y);
  swap __targetLaunch__(N)(t_y, t_x);
  targetFree(t_x);
  targetFree(t_y);
}

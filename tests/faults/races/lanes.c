/* The lanes of a chunk share an element. */
#include "../parts/common.h"

// flags: --vvl=4
__targetEntry__ void number(double *x) {
  __targetTLP__(int base, N) {
    __targetILP__(int v) x[base] = v; // fault: E0608 between lanes
  }
}

int main(void) {
  double *t_x;
  targetCalloc((void **)&t_x, N * sizeof *t_x);
  number __targetLaunch__(N)(t_x);
  targetFree(t_x);
}

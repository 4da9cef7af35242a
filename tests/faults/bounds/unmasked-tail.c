/* Code outside an ILP runs for all of the last chunk. */
#include "../parts/common.h"

// flags: --vvl=8
__targetEntry__ void clear(double *x) {
  __targetTLP__(int base, N) {
    for (int v = 0; v < VVL; v++) x[base + v] = 0; // fault: E0604 site 96, outside any lane
  }
}

int main(void) {
  double *t_x;
  targetCalloc((void **)&t_x, N * sizeof *t_x);
  clear __targetLaunch__(N)(t_x);
  targetFree(t_x);
}

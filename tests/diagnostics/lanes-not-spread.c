// flags: --target=cuda -DVVL=4 -Werror
#include "targetDP.h"

__targetEntry__ void running_sums(double *x, int n) {
  __targetTLP__(int base, n) {
//^ R0301 not coalesced
    double sum = 0;
    __targetILP__(int v) x[base + v] = sum += x[base + v];
  }
}

__targetEntry__ void independent_lanes(double *x, int n) {
  __targetTLP__(int base, n) __targetILP__(int v) x[base + v] *= 2;
}

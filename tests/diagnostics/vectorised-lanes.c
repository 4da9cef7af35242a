// flags: --info -DVVL=3
// only: x86_64
#include "targetDP.h"

__targetEntry__ void scratch_rows(double *x, int n) {
  __targetTLP__(int base, n) {
//^ R0401 each lane of a chunk is a site
    double rows[2][VVL] = {{0}}, *second = rows[1];
    __targetILP__(int v) second[v] += x[base + v];
    __targetILP__(int v) x[base + v] = rows[0][v] + rows[1][v];
  }
}

__targetEntry__ void running_sums(double *x, int n) {
  __targetTLP__(int base, n) {
//^ R0402 `sum`, which passes from one lane to another
    double sum = 0;
    __targetILP__(int v) x[base + v] = sum += x[base + v];
  }
}

// flags: -DVVL=2 -UVVL -DVVL=4
#include "targetDP.h"

__targetEntry__ void nested(double *x, int n) {
  __targetTLP__(int base, n) __targetILP__(int v) {
    __targetILP__(int w) x[base + v] += w;
//  ^ W0201 plain loop
  }
}

__targetEntry__ void reads_skipped_lanes(double *x, double *sums, int n) {
  __targetTLP__(int base, n) {
    double scratch[VVL], sum = 0;
    __targetILP__(int v) scratch[v] = x[base + v];
    for (int k = 0; k < VVL; k++) sum += scratch[k];
//                                       ^ W0202 `targetLanes()`
    sums[base / VVL] = sum;
  }
}

__targetEntry__ void without_stride(double *x, int n) {
  __targetTLPNoStride__(int i, n) __targetILP__(int v) x[i + v] = 0;
//                                ^ W0203 steps by 1
}

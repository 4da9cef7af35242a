#include "targetDP.h"

__targetEntry__ void misspelt(double *field, int n) {
  __targetTLP__(int base, n) {
    __targetILP__(int v) feild[base + v] = 0;
//                       ^ E0102 did you mean `field`?
    field[base] = feild[0] + v;
//                           ^ E0102 `v` is not declared
    field[base] = later;
//                ^ E0102 its declaration comes later
    goto nowhere;
//  ^ E0102 no label `nowhere`
  }
}

__targetConst__ double later;

__targetEntry__ void undeclared_index(double *x, int n) {
  __targetTLP__(base, n) x[base] = 0;
//              ^ E0102 `base` is not declared
}

__target__ double in_a_helper(double x) { return x * missing; }
//                                                   ^ E0102 `missing`

void host(double *x) {
  absent __targetLaunch__(1)(x);
//^ E0102 `absent` is not declared
}

#include "targetDP.h"

__targetEntry__ void nested(double *x, int n) {
  __targetTLP__(int i, n) {
    __targetTLP__(int j, n) x[i * n + j] = 0;
//  ^ E0205 another TLP
  }
}

__targetEntry__ void in_an_ilp(double *x, int n) {
  __targetILP__(int v) __targetTLPNoStride__(int i, n) x[i] = v;
//                     ^ E0205 an ILP
}

void unmarked(double *x, int n) {
  __targetTLP__(int i, n) x[i] = 0;
//^ E0205 mark it `__targetEntry__`
}

__target__ void helper(double *x, int n) {
  __targetTLP__(int i, n) x[i] = 0;
//^ E0205 must stand in a `__targetEntry__`
}

__targetEntry__ void fill(double *x, int n) { __targetTLPNoStride__(int i, n) x[i] = 1; }

__targetEntry__ void calls_an_entry(double *x, int n) {
  __targetTLPNoStride__(int i, n) fill(x + i * n, n);
//                                ^ E0205 `fill` has a TLP
}

__targetEntry__ void with_a_directive(double *x, int n) {
#pragma omp parallel for
  __targetTLPNoStride__(int i, n) x[i] = 1;
//^ E0205 OpenMP
}

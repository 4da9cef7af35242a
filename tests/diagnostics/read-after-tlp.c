#include "targetDP.h"

__targetEntry__ void sums(double *x, double *result, int n) {
  double total = 0;
  __targetTLPNoStride__(int i, n) total += x[i];
  *result = total;
//          ^ E0209 `targetDoubleSum`
}

__targetEntry__ void reads_the_index(int *result, int n) {
  int base;
  __targetTLP__(base, n) result[base] = 0;
  *result = base;
//          ^ E0209 `base`
}

__targetEntry__ void fills_an_array(double *x, int n) {
  double scratch[8];
  __targetTLPNoStride__(int i, 8) scratch[i] = i;
  __targetTLPNoStride__(int i, n) x[i] = scratch[i % 8];
//                                       ^ E0209 `scratch`
}

__targetEntry__ void in_the_next_round(double *x, int n) {
  int found = 0;
  while (!found) {
//        ^ E0209 `found`
    __targetTLPNoStride__(int i, n) if (x[i] > 0) found = 1;
  }
}

__targetEntry__ void through_a_pointer(double *x, int n) {
  double largest = 0, *best = &largest;
  __targetTLPNoStride__(int i, n) if (x[i] > *best) *best = x[i];
  x[0] = largest;
//       ^ E0209 `largest`
}

__target__ void accumulate(double *total, double term);

__targetEntry__ void through_a_call(double *x, int n) {
  double total = 0;
  __targetTLPNoStride__(int i, n) accumulate(&total, x[i]);
  x[0] = total;
//       ^ W0204 may be read after
}

__targetEntry__ void through_target_memory(double *x, double **view, int n) {
  double scratch[2] = {0, 0};
  *view = scratch;
  __targetTLPNoStride__(int i, n) {
    scratch[0] = i;
//  ^ E0210 stored outside
    x[i] = **view;
  }
}

__targetEntry__ void through_a_literal(double *x, int n) {
  double *scratch = (double[2]){0, 0};
  __targetTLPNoStride__(int i, n) {
    scratch[0] += i;
//  ^ E0210 compound literal
    x[i] = scratch[0];
  }
}

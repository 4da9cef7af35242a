#include "targetDP.h"

__targetConst__ double t_limit, t_weights[3];
__targetConst__ struct { int count; double *data; } t_table;

__target__ void helper(void) { t_table.count++; }
//                             ^ E0208 `t_table`

__targetEntry__ void kernel(double *x, int n) {
  t_limit = 0;
//^ E0208 `copyConstToTarget`
  __targetTLPNoStride__(int i, n) {
    double *weight = t_weights;
    t_weights[i % 3] += x[i];
//  ^ E0208 `t_weights`
    weight[1] = 2;
//  ^ E0208 `t_weights`
    t_table.data[i] = 0;
  }
}

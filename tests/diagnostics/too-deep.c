#include "targetDP.h"
#define TEN_TIMES(x) x x x x x x x x x x
#define TERMS TEN_TIMES(TEN_TIMES(TEN_TIMES(TEN_TIMES(+ y + y))))

__targetEntry__ void long_sum(double *x, double y, int n) {
  __targetTLPNoStride__(int i, n) x[i] = y TERMS;
//                                       ^ E0106 split it
}

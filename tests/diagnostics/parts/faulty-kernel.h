#include "targetDP.h"

static __targetEntry__ void in_the_header(double *x, int n) {
  __targetTLP__(int i, n) x[i] = lost;
//                               ^ E0102 `lost`
}

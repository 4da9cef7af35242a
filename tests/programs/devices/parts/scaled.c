#include "scaled.h"

__targetEntry__ void scale(double *x, int length, factors by) {
  __targetTLPNoStride__(int i, length) x[i] = x[i] * by.times + by.plus;
}

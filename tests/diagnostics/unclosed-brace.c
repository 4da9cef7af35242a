#include "targetDP.h"

__targetEntry__ void fill(double *x, int n) {
//                                          ^ E0101 never closed
  __targetTLP__(int i, n) {
    x[i] = 0;
}

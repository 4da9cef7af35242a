#include "targetDP.h"

__targetEntry__ void fill(double *x, int n) {
  __targetTLP__(int i, n) {
    x[i] = 2 * (x[i] + 1;
//             ^ E0101 never closed
  }
}

/* An extent is checked like any other expression. */
#include "targetDP.h"

__targetEntry__ void fill(double *x, int n) { __targetTLPNoStride__(int i, n) x[i] = 0; }

void host(double *x, int n) {
  fill __targetLaunch__(absent)(x, n); // host error: absent
}

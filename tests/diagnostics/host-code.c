/* The host compiler's errors come in the same run as ours, and at the user's lines. */
#include "targetDP.h"

__targetEntry__ void fill(double *x, int n) {
  __targetTLPNoStride__(int i, n) x[i] = y;
//                                       ^ E0102 `y`
}

void host(double *x, double length) {
  struct { int n; } size = {1};
  fill __targetLaunch__(1)(x, size); // host error: incompatible type
  x[0] = length + absent; // host error: absent
}

/* A constant is never copied. */
#include "../parts/common.h"

__targetConst__ double t_factor; // note: declared here

__targetEntry__ void scale(double *x) {
  __targetTLPNoStride__(int i, N) x[i] *= t_factor; // fault: E0607 constant `t_factor`, which was never set
}

int main(void) {
  double *t_x;
  targetCalloc((void **)&t_x, N * sizeof *t_x);
  scale __targetLaunch__(N)(t_x);
  targetFree(t_x);
}

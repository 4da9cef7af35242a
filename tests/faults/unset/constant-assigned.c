/* An assignment reaches only the host's copy. */
#include "../parts/common.h"

// builds: W0301
__targetConst__ double t_factor;

__targetEntry__ void scale(double *x) {
  __targetTLPNoStride__(int i, N) x[i] *= t_factor; // fault: E0607 never set
}

int main(void) {
  double *t_x;
  targetCalloc((void **)&t_x, N * sizeof *t_x);
  t_factor = 2; // note: only the host's copy
  scale __targetLaunch__(N)(t_x);
  targetFree(t_x);
}

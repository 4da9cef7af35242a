/* A parameter is passed by its address. */
#include "../parts/common.h"

__targetEntry__ void scale(double *x, const double *factor) {
  __targetTLPNoStride__(int i, N) x[i] *= *factor; // fault: E0601 variables of `main`
}

int main(void) {
  double *t_x;
  targetCalloc((void **)&t_x, N * sizeof *t_x);
  double factor = 2;
  scale __targetLaunch__(N)(t_x, &factor);
  targetFree(t_x);
}

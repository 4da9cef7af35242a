/* A kernel copies a constant of which only a part was set. */
#include "../parts/common.h"

typedef struct { double a, b; } parameters;
__targetConst__ parameters t_parameters;

__targetEntry__ void use(double *x) {
  __targetTLPNoStride__(int i, N) {
    const parameters p = t_parameters;
    x[i] = p.b; // fault: E0607 the constant `t_parameters`
  }
}

int main(void) {
  double *t_x;
  targetCalloc((void **)&t_x, N * sizeof *t_x);
  copyConstToTarget(&t_parameters.a, &(double){1}, sizeof(double));
  use __targetLaunch__(N)(t_x);
  targetFree(t_x);
}

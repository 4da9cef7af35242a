/* A function in a plain C file follows a pointer to the host. */
#include "../parts/common.h"

// with: ../parts/plain.c
// builds: W0302
// fault in: plain.c:4: E0601 site 0
double first(const double *values);

__targetEntry__ void spread(double *x, const double *values) {
  __targetTLPNoStride__(int i, N) x[i] = first(values); // note: called from here
}

int main(void) {
  double *t_x;
  targetCalloc((void **)&t_x, N * sizeof *t_x);
  double values[1] = {1};
  spread __targetLaunch__(N)(t_x, values);
  targetFree(t_x);
}

/* A stencil updates its own input. */
#include "../parts/common.h"

__targetEntry__ void smooth(double *x) {
  __targetTLPNoStride__(int i, N - 1) {
    const double next = x[i + 1]; // note: this read, at site 0
    x[i] = next / 2; // fault: E0608 which another has read
  }
}

int main(void) {
  double *t_x;
  targetCalloc((void **)&t_x, N * sizeof *t_x); // note: allocated here
  smooth __targetLaunch__(N)(t_x);
  targetFree(t_x);
}

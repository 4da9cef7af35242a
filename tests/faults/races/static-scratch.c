/* A static local is shared by all sites. */
#include "../parts/common.h"

__target__ double square(double x) {
  static double scratch; // note: declared here
  scratch = x; // fault: E0608 variable `scratch`
  return scratch * scratch;
}

__targetEntry__ void squares(double *x) {
  __targetTLPNoStride__(int i, N) x[i] = square(i);
}

int main(void) {
  double *t_x;
  targetCalloc((void **)&t_x, N * sizeof *t_x);
  squares __targetLaunch__(N)(t_x);
  targetFree(t_x);
}

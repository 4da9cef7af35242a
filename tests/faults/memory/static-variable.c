/* A helper reads a variable that has no keyword. */
#include "../parts/common.h"

// builds: W0302
double offset = 1;

__target__ double shifted(double x) {
  return x + offset; // fault: E0601 static variable `offset`
}

__targetEntry__ void shift(double *x) {
  __targetTLPNoStride__(int i, N) x[i] = shifted(x[i]); // note: called from here
}

int main(void) {
  double *t_x;
  targetCalloc((void **)&t_x, N * sizeof *t_x);
  shift __targetLaunch__(N)(t_x);
  targetFree(t_x);
}

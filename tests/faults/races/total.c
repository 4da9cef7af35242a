/* A sum lacks its atomic. */
#include "../parts/common.h"

__targetEntry__ void add(double *total, const double *x) {
  __targetTLPNoStride__(int i, N) *total += x[i]; // fault: E0608 between chunks
}

int main(void) {
  double *t_x, *t_total;
  targetCalloc((void **)&t_x, N * sizeof *t_x);
  targetCalloc((void **)&t_total, N * sizeof *t_total);
  add __targetLaunch__(N)(t_total, t_x);
  targetFree(t_x);
  targetFree(t_total);
}

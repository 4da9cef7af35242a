/* A partial copy goes the wrong way. */
#include "../parts/common.h"

int main(void) {
  double *t_x;
  targetCalloc((void **)&t_x, N * sizeof *t_x);
  double x[N] = {0};
  char mask[N] = {1};
  copyToTargetMasked(x, t_x, N, 1, mask); // fault: E0603 swapped
  targetFree(t_x);
}

/* A copy is given a pointer's address for the pointer. */
#include "../parts/common.h"

int main(void) {
  double *t_x;
  targetCalloc((void **)&t_x, N * sizeof *t_x);
  double *x = calloc(N, sizeof *x);
  copyToTarget(t_x, &x, 2 * sizeof *x); // fault: E0604 past the end of host memory
  targetFree(t_x);
}

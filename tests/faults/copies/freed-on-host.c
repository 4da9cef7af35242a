/* A copy reads host memory that has been freed. */
#include "../parts/common.h"

int main(void) {
  double *t_x;
  targetCalloc((void **)&t_x, N * sizeof *t_x);
  double *x = calloc(N, sizeof *x);
  free(x); // note: freed here
  copyToTarget(t_x, x, N * sizeof *x); // fault: E0605 host memory that has been freed
  targetFree(t_x);
}

/* A copy is longer than its place on the host. */
#include "../parts/common.h"

int main(void) {
  double *t_x;
  targetCalloc((void **)&t_x, N * sizeof *t_x);
  double *x = malloc(N); // note: its 100 bytes
  copyFromTarget(x, t_x, N * sizeof *x); // fault: E0604 host memory
  targetFree(t_x);
}

/* The order of `copyToTarget` is kept. */
#include "../parts/common.h"

int main(void) {
  double *t_x;
  targetCalloc((void **)&t_x, N * sizeof *t_x);
  double x[N] = {0};
  copyFromTarget(t_x, x, sizeof x); // fault: E0603 swapped
  targetFree(t_x);
}

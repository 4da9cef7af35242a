/* The source comes first. */
#include "../parts/common.h"

int main(void) {
  double *t_x;
  targetCalloc((void **)&t_x, N * sizeof *t_x);
  double x[N] = {0};
  copyToTarget(x, t_x, sizeof x); // fault: E0603 swapped
  targetFree(t_x);
}

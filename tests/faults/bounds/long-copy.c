/* A copy is longer than its target. */
#include "../parts/common.h"

int main(void) {
  double *t_x;
  targetCalloc((void **)&t_x, N * sizeof *t_x); // note: allocated here
  double x[N + 1] = {0};
  copyToTarget(t_x, x, sizeof x); // fault: E0604 808 bytes
  targetFree(t_x);
}

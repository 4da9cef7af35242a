/* No call copies within the target. */
#include "../parts/common.h"

int main(void) {
  double *t_x, *t_y;
  targetCalloc((void **)&t_x, N * sizeof *t_x);
  targetCalloc((void **)&t_y, N * sizeof *t_y);
  copyToTarget(t_y, t_x, N * sizeof *t_x); // fault: E0603 where it takes host memory
  targetFree(t_x);
  targetFree(t_y);
}

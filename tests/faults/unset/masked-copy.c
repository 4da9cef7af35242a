/* A masked copy brings back a site that was never set. */
#include "../parts/common.h"

int main(void) {
  double *t_x, *x = calloc(2, sizeof *x);
  targetMalloc((void **)&t_x, 2 * sizeof *t_x);
  copyFromTargetMasked(x, t_x, 2, 1, (char[]){0, 1}); // note: copied them over
  sink = x[0];
  sink = x[1]; // fault: E0607 came from the target
  targetFree(t_x);
}

/* The launch is missing. */
#include "../parts/common.h"

int main(void) {
  double *t_x;
  targetMalloc((void **)&t_x, N * sizeof *t_x);
  double x[N];
  copyFromTarget(x, t_x, sizeof x); // fault: E0607 `copyFromTarget`
  targetFree(t_x);
}

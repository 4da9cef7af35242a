/* The result is fetched too late. */
#include "../parts/common.h"

int main(void) {
  double *t_x;
  targetCalloc((void **)&t_x, N * sizeof *t_x);
  double x[N];
  targetFree(t_x);
  copyFromTarget(x, t_x, sizeof x); // fault: E0605 by `copyFromTarget`
}

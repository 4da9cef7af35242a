/* A copy is longer than a static array, which it knows only by a pointer. */
#include "../parts/common.h"

static double x[8];

static void fetch(double *to, const double *t_from) {
  copyFromTarget(to + (int)sink, t_from, N * sizeof *to); // fault: E0604 static variable `x`
}

int main(void) {
  double *t_x;
  targetCalloc((void **)&t_x, N * sizeof *t_x);
  fetch(x, t_x);
  targetFree(t_x);
}

/* The C library is no way round. */
#include "../parts/common.h"

int main(void) {
  double *t_x;
  targetCalloc((void **)&t_x, N * sizeof *t_x);
  double x[N];
  memcpy(x, t_x, sizeof x); // fault: E0602 by `memcpy`
  sink = x[0];
  targetFree(t_x);
}

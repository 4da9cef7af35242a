/* A launch has a pointer that was freed. */
#include "../parts/common.h"

__targetEntry__ void clear(double *x) {
  __targetTLPNoStride__(int i, N) x[i] = 0; // fault: E0605 use after free
}

int main(void) {
  double *t_x;
  targetCalloc((void **)&t_x, N * sizeof *t_x); // note: allocated here
  targetFree(t_x); // note: freed here
  clear __targetLaunch__(N)(t_x);
}

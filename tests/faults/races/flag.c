/* All sites raise one flag. */
#include "../parts/common.h"

__targetEntry__ void search(double *found) {
  __targetTLPNoStride__(int i, N) if (i % 9 == 0) *found = 1; // fault: W0603 same value
}

int main(void) {
  double *t_x;
  targetCalloc((void **)&t_x, N * sizeof *t_x);
  search __targetLaunch__(N)(t_x);
  targetFree(t_x);
}

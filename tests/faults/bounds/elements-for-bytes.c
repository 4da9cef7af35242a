/* The size lacks its `sizeof`. */
#include "../parts/common.h"

__targetEntry__ void clear(double *x) {
  __targetTLPNoStride__(int i, N) x[i] = 0; // fault: E0604 offset 96
}

int main(void) {
  double *t_x;
  targetMalloc((void **)&t_x, N); // note: its 100 bytes
  clear __targetLaunch__(N)(t_x);
}

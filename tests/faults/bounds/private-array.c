/* A scratch array is one short. */
#include "../parts/common.h"

__targetEntry__ void sum(double *x, int count) {
  __targetTLPNoStride__(int i, N) {
    double terms[3];
    for (int k = 0; k <= count; k++) terms[k] = k; // fault: E0604 the subscript 3
    x[i] = terms[i % 3];
  }
}

int main(void) {
  double *t_x;
  targetCalloc((void **)&t_x, N * sizeof *t_x);
  sum __targetLaunch__(N)(t_x, 3);
  targetFree(t_x);
}

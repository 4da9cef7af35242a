#include "targetDP.h"

__targetEntry__ void clear(double *x) {
  __targetTLPNoStride__(int i, 8) x[i] = 0;
}

int main(void) {
  double *t_x, *host;
  const targetStream_t a = targetStreamCreate(), b = targetStreamCreate();
  targetCalloc((void **)&t_x, 8 * sizeof *t_x);
  targetMallocHost((void **)&host, 8 * sizeof *host);
  targetUseStream(a);
  copyFromTargetAsync(host, t_x, 4 * sizeof *t_x); // note: may still be writing it
  targetUseStream(b);
  copyToTargetAsync(t_x + 4, host, 4 * sizeof *t_x); // fault: E0612 the host memory of another copy
}

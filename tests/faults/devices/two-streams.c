#include "targetDP.h"

__targetEntry__ void clear(double *x) {
  __targetTLPNoStride__(int i, 8) x[i] = 0; // note: is writing it
}

int main(void) {
  double *t_x, *host;
  const targetStream_t a = targetStreamCreate(), b = targetStreamCreate();
  targetCalloc((void **)&t_x, 8 * sizeof *t_x);
  targetMallocHost((void **)&host, 8 * sizeof *host);
  targetUseStream(a);
  clear __targetLaunch__(8)(t_x);
  targetUseStream(b);
  copyFromTargetAsync(host, t_x, 8 * sizeof *t_x); // fault: E0612 race between streams
}

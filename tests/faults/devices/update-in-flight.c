#include "targetDP.h"

__targetEntry__ void twice(double *x) {
  __targetTLPNoStride__(int i, 8) x[i] *= 2; // fault: E0612 may still be reading
}

int main(void) {
  double *t_x, *host;
  const targetStream_t a = targetStreamCreate(), b = targetStreamCreate();
  targetCalloc((void **)&t_x, 8 * sizeof *t_x);
  targetMallocHost((void **)&host, 8 * sizeof *host);
  targetUseStream(a);
  copyFromTargetAsync(host, t_x, 8 * sizeof *t_x); // note: is reading it
  targetUseStream(b);
  twice __targetLaunch__(8)(t_x);
}

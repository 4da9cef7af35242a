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
  for (int i = 0; i < 8; i++) host[i] = i;
  copyToTargetAsync(t_x, host, 8 * sizeof *t_x); // note: copying it to the target
  targetStreamFollow(b, a);
  host[0] = host[1]; // fault: E0609 a write
}

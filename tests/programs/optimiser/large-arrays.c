/* More data than the caches hold, which is written past them: at each alignment, and read back at once. */
// only: cpu
#include <string.h>

#include "../check.h"
#include "targetDP.h"

enum { N = 6000001 };

__targetEntry__ void spread(double *out, const double *in, const double *same_as_out, double *check, int n) {
  __targetTLPNoStride__(int i, n) {
    if (i < 3) continue;
    out[i] = 2 * in[i] + in[i - 3];
    check[i] = same_as_out[i];
  }
}

int main(void) {
  double *host = malloc(N * sizeof *host), *in, *out, *check;
  targetMalloc((void **)&in, N * sizeof *in);
  targetCalloc((void **)&out, (N + 8) * sizeof *out);
  targetCalloc((void **)&check, N * sizeof *check);
  for (int i = 0; i < N; i++) host[i] = i;
  copyToTarget(in, host, N * sizeof *in);
  for (int shift = 0; shift < 8; shift += 4 - (shift > 0)) {
    spread __targetLaunch__(N)(out + shift, in, out + shift, check, N);
    memset(host, 0, N * sizeof *host);
    copyFromTarget(host + 1, check + 1, (N - 1) * sizeof *host);
    for (int i = 0; i < N; i++) CHECK(host[i] == (i < 3 ? 0 : 3.0 * i - 3));
  }
  targetFree(in), targetFree(out), targetFree(check), free(host);
  return PASS();
}

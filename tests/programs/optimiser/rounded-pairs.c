/* gcc 12 drops these roundings when it vectorises the two statements together. */
#include "../check.h"
#include "targetDP.h"

enum { N = 61 };

__targetEntry__ void round_pairs(double *out, const double *in, int n) {
  __targetTLPNoStride__(int i, n) {
    out[2 * i] = (float)in[2 * i];
    out[2 * i + 1] = (float)in[2 * i + 1];
  }
}

int main(void) {
  double host[2 * N], *in, *out;
  targetMalloc((void **)&in, sizeof host);
  targetMalloc((void **)&out, sizeof host);
  targetSetConstant(in, 0.1, 2 * N);
  round_pairs __targetLaunchNoStride__(N)(out, in, N);
  copyFromTarget(host, out, sizeof host);
  for (int i = 0; i < 2 * N; i++) CHECK(host[i] == (double)0.1f);
  return PASS();
}

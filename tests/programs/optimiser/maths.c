/* Functions and conversions that become instructions, against the library's own, at awkward values. */
// only: cpu
// flags: -ffp-contract=off
#include <string.h>

#include "../check.h"
#include "targetDP.h"

enum { N = 24, RESULTS = 13 };

static const double reals[N] = {0.0,  -0.0, 0.5,   -0.5,  1.5,      2.5,       -2.5, 0.49999999999999994,
                                1e300, 4503599627370497.0, -7.25, 1e-310, INFINITY, -INFINITY, NAN, 3.0};
static const long integers[N] = {0, -1, 1, 9007199254740993, -9007199254740993, 9223372036854775807,
                                 -9223372036854775807 - 1, 4294967295, 4294967296, 1234567890123456789};

__targetHost__ __target__ static void work(double *out, double x, long n) {
  static const double weights[3] = {0.25, 0.5, 4};
  out[0 * N] = round(x);
  out[1 * N] = rint(x);
  out[2 * N] = fma(x, x, -1.0 / 3);
  out[3 * N] = pow(x, 2);
  out[4 * N] = pow(x, -1.0) + pow(x, 0);
  out[5 * N] = isfinite(x) + 2 * (isinf(x) != 0) + 4 * (isnan(x) != 0);
  out[6 * N] = x > 1 ? NAN : x;
  out[7 * N] = (double)n;
  out[8 * N] = (double)(unsigned long)n;
  out[9 * N] = roundf((float)x);
  out[10 * N] = 0 * x / 3.0;
  out[11 * N] = x > 2 && x < 100 ? tgamma(x) : 0;
  out[12 * N] = weights[(n & 0xff) % 3];
}

__targetEntry__ void kernel(double *out, const double *x, const long *n) {
  __targetTLPNoStride__(int i, N) work(out + i, x[i], n[i]);
}

int main(void) {
  double got[RESULTS * N], want[RESULTS * N];
  kernel __targetLaunch__(N)(got, reals, integers);
  for (int i = 0; i < N; i++) work(want + i, reals[i], integers[i]);
  for (int i = 0; i < RESULTS * N; i++) CHECK(isnan(want[i]) ? isnan(got[i]) : !memcmp(&got[i], &want[i], sizeof *got));
  return PASS();
}

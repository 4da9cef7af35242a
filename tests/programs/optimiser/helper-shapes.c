/* Helpers in another file, called with the arguments that they expect and with others. */
// with: parts/site-helpers.c
// only: cpu
#include "../check.h"
#include "parts/site-helpers.h"

enum { N = 203, RESULTS = 10 };

__targetHost__ __target__ static void work(double *out, const double *x, complex_t *z, int i, int is_loud) {
  double pair[2] = {x[i], x[i + 1]}, apart[2];
  complex_t own = {x[i], 1}, product;
  out[0 * N + i] = laplacian(i + 4, x, 3);
  out[1 * N + i] = laplacian(N - i + 3, x, 1);
  out[2 * N + i] = laplacian(i + 4, x, i % 4);
  out[3 * N + i] = x[i] > 0 ? laplacian(i + 4, x, 2) : 0;
  square_twice(apart, pair);
  square_twice(pair, pair);
  out[4 * N + i] = apart[0] + 100 * apart[1];
  out[5 * N + i] = pair[0] + 100 * pair[1];
  square_twice(apart, x);
  multiply(&product, &own, &z[0]);
  multiply(&own, &own, &product);
  multiply(&z[i + 1], &z[i + 1], &own);
  out[6 * N + i] = apart[0] + own.re;
  out[7 * N + i] = sign_of((float)x[i], 0) + 2 * sign_of((float)x[i], i % 3 == 0);
  put(out, 8 * N + i, own.im, is_loud);
  put(out + 9 * N + i, 0, z[i + 1].im, 0);
}

__targetEntry__ void kernel(double *out, const double *x, complex_t *z, int is_loud) {
  __targetTLPNoStride__(int i, N) work(out, x, z, i, is_loud);
}

int main(void) {
  static double x[N + 8], got[RESULTS * N], want[RESULTS * N];
  static complex_t z[N + 1], z_again[N + 1];
  for (int is_loud = 0; is_loud < 2; is_loud++) {
    for (int i = 0; i < N + 8; i++) x[i] = i * 7 % 11 - 4;
    for (int i = 0; i <= N; i++) z[i] = z_again[i] = (complex_t){i % 5, 2 - i % 3};
    kernel __targetLaunch__(N)(got, x, z, is_loud);
    CHECK(loud_calls == is_loud * N);
    for (int i = 0; i < N; i++) work(want, x, z_again, i, 0);
    for (int i = 0; i < RESULTS * N; i++) CHECK(got[i] == want[i]);
  }
  return PASS();
}

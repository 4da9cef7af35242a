/* Jumps under conditions that lanes share and under those that they do not, and pointers to private variables. */
// only: cpu
#include "../check.h"
#include "targetDP.h"

enum { N = 70, ROW = 10 };

__targetHost__ __target__ static double jump(const double *a, const int *t, int mode, int i) {
  double w[2] = {2, 3}, *p = w;
  switch (mode) {
    case 0:
      if (i % ROW == 0) {
        if (a[2] > 16) return -1;
      } else {
        for (int k = 0; k < t[2]; k++) goto middle;
      }
  }
  *p = a[2];
middle:
  return a[i] + *p + w[1];
}

__targetHost__ __target__ static double choose(const double *a, const int *t, const int *given, int i) {
  double s = 0, r = 1, w[2] = {2, 3}, *p = w;
  if (!given) p = &s;
  for (int k = 0; k < t[2]; k++) {
    r += a[0];
    *p = a[0] + i;
    r += a[0];
  }
  return r + s + 2 * w[0];
}

__targetEntry__ void kernel(double *out, const double *a, const int *t, const int *given, int mode) {
  __targetTLPNoStride__(int i, N) out[i] = jump(a, t, mode, i);
  __targetTLPNoStride__(int i, N) out[N + i] = choose(a, t, given, i);
}

int main(void) {
  double a[N], out[2 * N];
  for (int setting = 0; setting < 16; setting++) {
    const int t[3] = {0, 0, setting & 1 ? 2 : 0}, *given = setting & 2 ? t : NULL, mode = setting >> 2 & 1;
    for (int i = 0; i < N; i++) a[i] = i + 1 + (setting & 8 ? 20 : 0);
    kernel __targetLaunch__(N)(out, a, t, given, mode);
    for (int i = 0; i < N; i++) CHECK(out[i] == jump(a, t, mode, i) && out[N + i] == choose(a, t, given, i));
  }
  return PASS();
}

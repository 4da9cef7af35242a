/* State that a kernel's own text does not show: in other files, in the processor, and behind addresses. */
// with: parts/thread-state.c
// only: cpu
#define _GNU_SOURCE
#include <fenv.h>
#include <stdint.h>

#include "../check.h"
#include "targetDP.h"

enum { N = 64, EDGE = 32, SITES = 7 * EDGE * EDGE };

__target__ void seed(unsigned value);
__target__ double next(void);
__target__ void replace_first(double *a, double *out, int site, int last);
__target__ int is_inside(const int at[3]);

__targetEntry__ void draw(double *out) {
  __targetTLPNoStride__(int i, N) {
    seed(i);
    const double u = next();
    out[i] = u * u + 2 * u;
  }
}

__targetEntry__ void replace(double *a, double *out) { __targetTLPNoStride__(int i, N) replace_first(a, out, i, 9); }

__targetEntry__ void test_sites(double *out) {
  __targetTLPNoStride__(int i, N) {
    const int at[3] = {i, 1, i % 7};
    out[i] = is_inside(at);
  }
}

__targetEntry__ void align_by_hand(double *out, int count) {
  __targetTLPNoStride__(int i, N) {
    double raw[16], *row = (double *)(((uintptr_t)raw + 31) & ~(uintptr_t)31);
    for (int k = 0; k < count; k++) row[k] = floor(1000.0 * i / (k + 1) / (i + 1) / (i + 2)) + i;
    out[i] = row[0];
  }
}

__targetEntry__ void clear_by_distance(double *out, const char *begin, const char *end) {
  __targetTLPNoStride__(int i, N) {
    char digits[8];
    for (int k = 0; k < 8; k++) digits[k] = (char)(k + 1);
    digits[end - begin] = 0;
    out[i] = digits[3] + floor(sqrt(i * i) / 1.0);
  }
}

__targetEntry__ void shift_if_given(double *out, const double *in, const int *shift) {
  __targetTLPNoStride__(int i, N) {
    int from = i;
    if (shift) from += *shift;
    out[i] = in[from];
    if (shift) printf("%d\n", from);
  }
}

__targetEntry__ void count(double *a, int rows, int row, int n) {
  __targetTLPNoStride__(int i, n) if (i / row / rows >= 3 && i % row > 0) a[i] += 1;
}

int main(void) {
  static double a[SITES], out[N];
  static const char text[8];
  draw __targetLaunch__(N)(out);
  for (int i = 0; i < N; i++) CHECK(out[i] == (3 * i + 1) * (3 * i + 3));
  for (int i = 0; i <= N; i++) a[i] = i + 1;
  shift_if_given __targetLaunch__(N)(out, a, NULL);
  for (int i = 0; i < N; i++) CHECK(out[i] == i + 1);
  replace __targetLaunch__(N)(a, out);
  CHECK(out[0] == 1 && out[1] == 9 && a[0] == 3 * 65);
  test_sites __targetLaunch__(N)(out);
  for (int i = 0; i < N; i++) CHECK(out[i] == (i > 7 && i % 7 < 5));
  align_by_hand __targetLaunch__(N)(out, 3);
  for (int i = 0; i < N; i++) CHECK(out[i] == floor(1000.0 * i / (i + 1) / (i + 2)) + i);
  clear_by_distance __targetLaunch__(N)(out, text, text + 3);
  for (int i = 0; i < N; i++) CHECK(out[i] == i);

  /* The second time, only this thread of the team traps. */
  for (int i = 0; i <= N; i++) a[i] = 0;
  count __targetLaunch__(SITES)(a, EDGE, EDGE, SITES);
  feenableexcept(FE_INVALID | FE_DIVBYZERO);
  count __targetLaunch__(SITES)(a, EDGE, EDGE, SITES);
  for (int i = 0; i < SITES; i++) CHECK(a[i] == 2 * (i / EDGE / EDGE >= 3 && i % EDGE > 0));
  return PASS();
}

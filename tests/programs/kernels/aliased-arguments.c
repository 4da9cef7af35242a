/* Two pointers may lead to the same array, and one site's accesses through them keep their order.
 * Under `omp simd`, gcc and clang would merge the strided accesses and read the old values. */
#include "../check.h"
#include "targetDP.h"
#define N 67

__targetEntry__ void through_two_pointers(double *out, const double *in) {
  __targetTLP__(int base, N) __targetILP__(int v) {
    const int i = base + v;
    out[2 * i] = in[2 * i] + in[2 * i + 1];
    out[2 * i + 1] = in[2 * i] * 2 + in[2 * i + 1];
  }
}

__targetEntry__ void at_two_offsets(double *a, int to, int from) {
  __targetTLP__(int base, N) __targetILP__(int v) {
    const int i = base + v;
    a[2 * i + to] = a[2 * i + from] + a[2 * i + from + 1];
    a[2 * i + to + 1] = a[2 * i + from] * 2 + a[2 * i + from + 1];
  }
}

__targetEntry__ void last_store_wins(double *first, double *second) {
  __targetTLPNoStride__(int i, N) {
    first[2 * i] = 1;
    second[2 * i] = 2;
    first[2 * i + 1] = 3;
  }
}

static void fill(double *a) {
  for (int i = 0; i < 2 * N; i++) a[i] = i;
}

static void check_pairs(const double *a) {
  targetSynchronize();
  for (int i = 0; i < N; i++) CHECK(a[2 * i] == 4 * i + 1 && a[2 * i + 1] == 10 * i + 3);
}

int main(void) {
  volatile int zero = 0;
  double *a;
  targetMallocUnified((void **)&a, 2 * N * sizeof *a);
  fill(a);
  through_two_pointers __targetLaunch__(N)(a, a + zero);
  check_pairs(a);

  fill(a);
  at_two_offsets __targetLaunch__(N)(a, zero, zero);
  check_pairs(a);

  last_store_wins __targetLaunchNoStride__(N)(a, a + zero);
  targetSynchronize();
  for (int i = 0; i < N; i++) CHECK(a[2 * i] == 2 && a[2 * i + 1] == 3);
  targetFree(a);
  return PASS();
}

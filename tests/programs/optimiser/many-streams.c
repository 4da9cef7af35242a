/* Kernels with many streams, on arrays both small and larger than a cache. They invite splitting a loop by
 * field and storing past the cache, but their arguments make fields of one site meet. */
// only: cpu
#include "../check.h"
#include "targetDP.h"

enum { FIELDS = 19, SPARE = 16 };

/* All loads come before all stores. */
__targetEntry__ void reverse(float *out, const float *in, int n) {
  __targetTLP__(int base, n) {
    float f[FIELDS][VVL];
    for (int k = 0; k < FIELDS; k++) __targetILP__(int v) f[k][v] = in[k * n + base + v];
    for (int k = 0; k < FIELDS; k++) __targetILP__(int v) out[k * n + base + v] = f[FIELDS - 1 - k][v] + k;
  }
}

/* Where `out` is one field after `in`, each round loads what the round before stored. */
__targetEntry__ void chain(float *out, const float *in, int n) {
  __targetTLPNoStride__(int i, n) {
    for (int k = 0; k < FIELDS - 1; k++) out[k * n + i] = in[k * n + i] + 1;
  }
}

/* Where two fields go to one place, the later wins. The first store to field 0 also changes the condition. */
__targetEntry__ void route(float *out, const float *in, const int *to, int n) {
  __targetTLP__(int base, n) __targetILP__(int v) {
    const int i = base + v;
    if (out[i] < 30) continue;
    for (int k = 0; k < FIELDS; k++) out[to[k] * n + i] = in[k * n + i] - k;
  }
}

/* Another thread reads what the first TLP wrote. The halo keeps its values. */
__targetEntry__ void write_then_read(float *first, float *second, int n, int row) {
  __targetTLP__(int base, n) __targetILP__(int v) {
    const int i = base + v, z = i % row;
    if (z > 0 && z < row - 1) first[i] = i % 1000;
  }
  __targetTLP__(int base, n) __targetILP__(int v) second[base + v] = first[n - 1 - base - v];
}

static float initial(int i) {
  return i % 61;
}

/* The arrays begin `skew` elements past an aligned address. */
static void check_size(int n, int skew) {
  const int count = FIELDS * n, all = count + 2 * SPARE;
  float *a_memory, *b_memory;
  int *to;
  targetMallocUnified((void **)&a_memory, all * sizeof(float));
  targetMallocUnified((void **)&b_memory, all * sizeof(float));
  targetMallocUnified((void **)&to, FIELDS * sizeof *to);
  float *a = a_memory + skew, *b = b_memory + 2 * skew;
  for (int i = 0; i < all; i++) a_memory[i] = b_memory[i] = -1;
  for (int i = 0; i < count; i++) a[i] = initial(i);
  for (int k = 0; k < FIELDS; k++) to[k] = k * k % FIELDS;

  reverse __targetLaunch__(n)(b, a, n);
  reverse __targetLaunch__(n)(a, a, n);
  targetSynchronize();
  for (int k = 0; k < FIELDS; k++)
    for (int i = 0; i < n; i++) CHECK(a[k * n + i] == initial((FIELDS - 1 - k) * n + i) + k);
  CHECK(memcmp(a, b, count * sizeof *a) == 0);

  chain __targetLaunchNoStride__(n)(a + n, a, n);
  targetSynchronize();
  for (int k = 0; k < FIELDS; k++)
    for (int i = 0; i < n; i++) CHECK(a[k * n + i] == b[i] + k);

  route __targetLaunch__(n)(a, b, to, n);
  targetSynchronize();
  for (int field = 0; field < FIELDS; field++) {
    int last = FIELDS - 1;
    while (last >= 0 && to[last] != field) last--;
    for (int i = 0; i < n; i++)
      CHECK(a[field * n + i] == (b[i] < 30 || last < 0 ? b[i] + field : b[last * n + i] - last));
  }

  const int row = 37 + skew;
  for (int i = 0; i < count; i++) a[i] = -2;
  write_then_read __targetLaunch__(count)(a, b, count, row);
  targetSynchronize();
  for (int i = 0; i < count; i++) CHECK(b[count - 1 - i] == (i % row > 0 && i % row < row - 1 ? i % 1000 : -2));

  for (int i = 0; i < skew; i++) CHECK(a_memory[i] == -1 && b_memory[skew + i] == -1);
  for (int i = count; i < count + SPARE; i++) CHECK(a[i] == -1 && b[i] == -1);
  targetFree(a_memory);
  targetFree(b_memory);
  targetFree(to);
}

int main(void) {
  for (int skew = 0; skew < 8; skew++) check_size(1 + 9 * skew, skew);
  check_size(4096, 0);
  check_size(600011, 3);
  return PASS();
}

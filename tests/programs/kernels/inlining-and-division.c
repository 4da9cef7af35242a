/* What the GPU's optimisations must keep: values and types of inlined calls, the identity of each
 * divisor, the order of lanes that write one place, and distances within a scratch array. */
// unchecked: the lanes of one kernel race
#include <float.h>
#include <stdint.h>

#include "../check.h"
#include "targetDP.h"
#define N 53

typedef double real;
struct pair {
  real real, imaginary;
};

__targetConst__ int width = 3;
__target__ static int by_height(int value);

__target__ static int by_width(int value) { return value / width; }
__target__ static int by_width_twice(int value) { return by_width(by_width(value)); }
__target__ static uint64_t one(int value) {
  (void)(value / width);
  return 1;
}
__target__ static void fill(int value, int *row) { __targetILP__(int v) row[v] = value + v; }

__targetEntry__ void divide(long *out, int width) {
  __targetTLP__(int base, N) {
    int rows[2 * VVL];
    fill(base, rows + VVL);
    fill(-base, &rows[0]);
    __targetILP__(int v) {
      const int site = rows[VVL + v];
      const struct pair limits = {DBL_MAX, DBL_EPSILON};
      long sum = by_width_twice(site) + 100 * (-site / width) + 10000 * by_height(site) + (long)(one(site) << 40);
      for (int down = 3, up = 0; up < 3; up++) sum += down--;
      out[site] = sum + (&rows[v] - rows) + rows[v] + (limits.real > 1 / limits.imaginary);
    }
  }
}

__targetEntry__ void sum_each_chunk(long *sums) {
  __targetTLP__(int base, N) __targetILP__(int v) sums[base / VVL] = 2 * sums[base / VVL] + v + 1;
}

__targetConst__ int height = 5;
__target__ static int by_height(int value) { return value % height; }

int main(void) {
  long *out;
  targetCallocUnified((void **)&out, N * sizeof *out);
  sum_each_chunk __targetLaunch__(N)(out);
  targetSynchronize();
  for (int base = 0; base < N; base += VVL) {
    long sum = 0;
    for (int v = 0; v < VVL && base + v < N; v++) sum = 2 * sum + v + 1;
    CHECK(out[base / VVL] == sum);
  }

  divide __targetLaunch__(N)(out, -7);
  targetSynchronize();
  for (int i = 0; i < N; i++) {
    const int v = i % VVL;
    CHECK(out[i] == i / 9 + 100 * (i / 7) + 10000 * (i % 5) + (1l << 40) + 6 + v + (v - (i - v)) + 1);
  }
  return PASS();
}

/* Sum, Min and Max of each type, at lengths around the sizes of lanes and blocks. */
#include <limits.h>
#include <math.h>

#include "check.h"

enum { MOST = 270001 };
static double doubles[MOST];
static float floats[MOST];
static int ints[MOST];

/* Small whole numbers, whose sums are exact in any order. The extremes stand first and last. */
static void check_length(int count) {
  int sum = 0, min = INT_MAX, max = INT_MIN;
  for (int i = 0; i < count; i++) {
    ints[i] = i == count - 1 ? 500 : i == 0 ? -400 : i * 37 % 101 - 45;
    doubles[i] = floats[i] = (float)ints[i];
    sum += ints[i];
    if (ints[i] < min) min = ints[i];
    if (ints[i] > max) max = ints[i];
  }
  double *d = on_target(doubles, count * sizeof *d);
  float *f = on_target(floats, count * sizeof *f);
  int *n = on_target(ints, count * sizeof *n);
  CHECK(targetDoubleSum(d, count) == sum && targetDoubleMin(d, count) == min && targetDoubleMax(d, count) == max);
  CHECK(targetFloatSum(f, count) == sum && targetFloatMin(f, count) == min && targetFloatMax(f, count) == max);
  CHECK(targetIntSum(n, count) == sum && targetIntMin(n, count) == min && targetIntMax(n, count) == max);
  CHECK(targetDoubleSum(d + 1, count - 1) == sum - ints[0]);
  targetFree(d), targetFree(f), targetFree(n);
}

static void check_nan_at(int place, int count) {
  for (int i = 0; i < count; i++) doubles[i] = floats[i] = i == place ? NAN : (float)(i % 7);
  double *d = on_target(doubles, count * sizeof *d);
  float *f = on_target(floats, count * sizeof *f);
  CHECK(isnan(targetDoubleSum(d, count)) && isnan(targetDoubleMin(d, count)) && isnan(targetDoubleMax(d, count)));
  CHECK(isnan(targetFloatSum(f, count)) && isnan(targetFloatMin(f, count)) && isnan(targetFloatMax(f, count)));
  targetFree(d), targetFree(f);
}

static void check_wide_accumulators(void) {
  float *f = on_target((float[]){1e8f, 1, -1e8f}, 3 * sizeof *f);
  int *n = on_target((int[]){INT_MAX, INT_MAX, INT_MIN, INT_MIN}, 4 * sizeof *n);
  CHECK(targetFloatSum(f, 3) == 1 && targetIntSum(n, 4) == -2);
  CHECK(targetFloatMin(f, 2) == 1 && targetFloatMax(f + 2, 1) == -1e8f);
  CHECK(targetIntMin(n, 2) == INT_MAX && targetIntMax(n + 2, 2) == INT_MIN);
  targetFree(f), targetFree(n);
}

static void check_empty(void) {
  CHECK(targetDoubleSum(NULL, 0) == 0 && targetFloatSum(NULL, 0) == 0 && targetIntSum(NULL, 0) == 0);
  CHECK(targetDoubleMin(NULL, 0) == INFINITY && targetFloatMin(NULL, 0) == INFINITY);
  CHECK(targetDoubleMax(NULL, 0) == -INFINITY && targetFloatMax(NULL, 0) == -INFINITY);
  CHECK(targetIntMin(NULL, 0) == INT_MAX && targetIntMax(NULL, 0) == INT_MIN);
}

int main(void) {
  const int lengths[] = {1, 2, 7, 8, 9, 17, 256, 257, 4096, 4097, MOST};
  const int places[] = {0, 5, 100, 4096, 4202};
  for (size_t i = 0; i < LENGTH(lengths); i++) check_length(lengths[i]);
  for (size_t i = 0; i < LENGTH(places); i++) check_nan_at(places[i], 4203);
  check_wide_accumulators();
  check_empty();
  return pass();
}

/* A sum whose rounding depends on its order has the same bits at every thread count and alignment. */
#include <math.h>

#include "check.h"

/* Weak, because a program for CUDA has no OpenMP. */
void omp_set_num_threads(int threads) __attribute__((weak));

enum { COUNT = 150001 };
static double values[COUNT];

int main(void) {
  long double precise = 0, magnitude = 0;
  double forwards = 0, backwards = 0, *target;
  unsigned state = 1;
  for (int i = 0; i < COUNT; i++) {
    state = state * 1664525 + 1013904223;
    values[i] = ((double)state - 2147483648.0) / (1 + i % 997);
    precise += values[i];
    magnitude += values[i] < 0 ? -values[i] : values[i];
  }
  for (int i = 0; i < COUNT; i++) forwards += values[i], backwards += values[COUNT - 1 - i];
  CHECK(forwards != backwards);

  double first = NAN;
  targetMalloc((void **)&target, sizeof values + 8 * sizeof(double));
  for (int threads = 1; threads <= 7; threads++) {
    if (omp_set_num_threads) omp_set_num_threads(threads);
    copyToTarget(target + threads, values, sizeof values);
    const double sum = targetDoubleSum(target + threads, COUNT);
    if (threads == 1) first = sum;
    CHECK(memcmp(&sum, &first, sizeof sum) == 0);
  }
  CHECK(first - precise < 1e-15 * magnitude && precise - first < 1e-15 * magnitude);
  targetFree(target);
  return pass();
}

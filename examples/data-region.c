/* Carries a pulse around a ring with OpenMP's target directives. A data region keeps the arrays on the device
 * through all steps, and an update fetches the one value that the host wants on the way.
 *
 *   targetdp-cc -Minfo --run examples/data-region.c
 */
#include <stdio.h>

enum { CELLS = 5003, STEPS = 20, PROBE = 3 };

/* Half of what is in each cell moves on to the next. The arrays are on the device already, so nothing is copied. */
static void advect(double *to, const double *from, int cells) {
#pragma omp target teams distribute parallel for map(to: from[0:cells]) map(from: to[0:cells])
  for (int i = 0; i < cells; i++) to[i] = 0.5 * (from[i] + from[i > 0 ? i - 1 : cells - 1]);
}

static double total(const double *density, int cells) {
  double sum = 0;
#pragma omp target teams distribute parallel for map(to: density[0:cells]) map(tofrom: sum) reduction(+: sum)
  for (int i = 0; i < cells; i++) sum += density[i];
  return sum;
}

/* The share of the pulse that has moved this far. Sums of such fractions are exact. */
static double binomial(int steps, int distance) {
  if (distance > steps) return 0;
  double ways = 1;
  for (int i = 0; i < distance; i++) ways = ways * (steps - i) / (i + 1);
  return ways / (1 << steps);
}

int main(void) {
  static double density[CELLS] = {1}, halfway[CELLS];
  int wrong = 0;

#pragma omp target data map(tofrom: density) map(alloc: halfway)
  for (int steps = 2; steps <= STEPS; steps += 2) {
    advect(halfway, density, CELLS);
    advect(density, halfway, CELLS);
    wrong += total(density, CELLS) != 1;
#pragma omp target update from(density[PROBE:1])
    wrong += density[PROBE] != binomial(steps, PROBE);
  }

  /* The end of the region has brought all of `density` back. */
  for (int i = 0; i < CELLS; i++) wrong += density[i] != binomial(STEPS, i);
  printf("after %d steps, %d values are wrong: %s\n", STEPS, wrong, wrong ? "failed" : "ok");
  return wrong != 0;
}

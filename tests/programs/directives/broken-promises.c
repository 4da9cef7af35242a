/* Directives that analysis proves wrong get the sequential result. tests/diagnostics has the warnings. */
// unchecked: it has races
// flags: -w
#include "parts/checks.h"

enum { N = 5000 };
static int a[N], b[N];

static void dependent_elements(void) {
  EACH(i, N) a[i] = b[i] = 1;
#pragma acc parallel loop
  for (int i = 1; i < N; i++) a[i] += a[i - 1];
#pragma omp target teams distribute parallel for
  for (int i = 0; i < N - 1; i++) b[i] = b[i + 1] + i;
  CHECK_EACH(i, N - 1, a[i] == i + 1 && b[i] == i + 1);
}

static void carried_scalar(void) {
  int previous = -1;
#pragma acc kernels loop independent
  for (int i = 0; i < N; i++) {
    a[i] = previous;
    previous = i;
  }
  CHECK_EACH(i, N, a[i] == i - 1);
}

static void missing_reduction(void) {
  int sum = 0, mapped = 0;
#pragma acc parallel loop
  for (int i = 0; i < N; i++) sum += i;
#pragma omp target teams distribute parallel for map(tofrom: mapped)
  for (int i = 0; i < N; i++) mapped += i;
  CHECK(sum == N * (N - 1) / 2 && mapped == sum);
}

static void missing_barrier(void) {
#pragma acc parallel
  {
#pragma acc loop
    for (int i = 0; i < N; i++) a[i] = 2 * i;
#pragma acc loop
    for (int i = 0; i < N; i++) b[i] = a[N - 1 - i];
  }
  CHECK_EACH(i, N, b[i] == 2 * (N - 1 - i));
}

int main(void) {
  dependent_elements();
  carried_scalar();
  missing_reduction();
  missing_barrier();
  return PASS();
}

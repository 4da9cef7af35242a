/* Directives that macros make, macros in directives, and directives as bodies with no braces. */
#include "parts/checks.h"

#define N 25
#define PRAGMA(...) _Pragma(#__VA_ARGS__)
#define ALL(array) array[0:N]
#define SHAPE gang vector
#define FOR_ALL(index, array) PRAGMA(acc parallel loop SHAPE copy(ALL(array))) for (int index = 0; index < N; index++)
#define FETCH(array) PRAGMA(acc update self(ALL(array)))
#define DEFINE_ADD(name, T) \
  static void name(T *a, T value) { FOR_ALL(i, a) a[i] += value; }

DEFINE_ADD(add_int, int)
DEFINE_ADD(add_double, double)

static int bodies(int choice) {
  int a[N] = {0};
  if (choice == 0)
    FOR_ALL(i, a) a[i] += 1;
  else if (choice == 1)
#pragma acc kernels \
    copy(ALL(a)) /* A comment, */ if(N > 1) // and another.
    for (int i = 0; i < N; i++)
      if (i > 0) a[i] += 2;
      else a[i] -= 2;
  else
#pragma omp target data map(ALL(a))
#pragma omp target
    a[N - 1] += 3;

  for (int round = 0; round < 2; round++)
#pragma acc data copy(a)
    FOR_ALL(i, a) a[i] += 10;

  do FOR_ALL(i, a) a[i] += 100;
  while (a[0] < 150);

  switch (choice) {
  case 2:
    FOR_ALL(i, a) a[i] += 1000;
    break;
  }
  return a[N - 1];
}

static int update_as_a_body(int fetches) {
  int a[N] = {0}, skips = 0;
#pragma acc data copyin(a)
  {
    add_int(a, 4);
    if (fetches) FETCH(a);
    else skips++;
  }
  CHECK(skips == !fetches);
  return a[0];
}

int main(void) {
  double x[N] = {0};
  add_double(x, 0.5);
  CHECK_EACH(i, N, x[i] == 0.5);
  CHECK(bodies(0) == 221 && bodies(1) == 222 && bodies(2) == 1223);
  CHECK(update_as_a_body(1) == 4 && update_as_a_body(0) == (APART ? 0 : 4));
  return PASS();
}

/* Functions that regions call: marked or not, with loops of their own, bound to another, and in another file. */
// with: parts/routines.c
#include "parts/routines.h"

#include "parts/checks.h"

enum { N = 33, WIDTH = 10 };

static int unmarked(int x) { return 3 * x; }

#pragma acc routine seq
static int factorial(int n) { return n < 2 ? 1 : n * factorial(n - 1); }

#pragma acc routine vector
static int sum_of(const int *row, int n) {
  int sum = 0;
#pragma acc loop vector reduction(+: sum)
  for (int j = 0; j < n; j++) sum += row[j];
  return sum;
}

#pragma acc routine worker nohost
static void fill_row(int *row, int first) {
#pragma acc loop worker
  for (int j = 0; j < WIDTH; j++) row[j] = first + j;
}

static void double_all(int *a, int n);
#pragma acc routine(double_all) gang
static void double_all(int *a, int n) {
#pragma acc loop gang
  for (int i = 0; i < n; i++) a[i] *= 2;
}

#pragma acc routine seq
static void count(int *counter) {
#pragma acc atomic
  ++*counter;
}

#pragma acc routine seq
int on_device(int x) { return x + 1000; }
#pragma acc routine seq bind(on_device)
int by_name(int x) { return x; }
#pragma acc routine seq bind("on_device")
int by_string(int x) { return x; }

static int steps[2] = {1, 2}, linked[2] = {30, 40};
static int stepped(int x) { return x + steps[x % 2] + linked[x % 2]; }
#pragma omp declare target to(stepped, steps) link(linked)

#pragma omp begin declare target
static int negated(int x) { return -x; }
#pragma omp end declare target

static int twice(int x) { return 2 * x; }
#pragma omp declare target enter(twice)

static int halved(int x) { return x / 2; }
#pragma omp declare target(halved)

static void with_loops(void) {
  int rows[N][WIDTH], sums[N], calls = 0;
#pragma acc parallel loop gang copy(calls)
  for (int i = 0; i < N; i++) {
    fill_row(rows[i], unmarked(i));
    sums[i] = sum_of(rows[i], WIDTH) + factorial(i % 5);
    count(&calls);
  }
#pragma acc parallel num_gangs(4)
  double_all(sums, N);
  CHECK_EACH(i, N, sums[i] == 2 * (30 * i + 45 + factorial(i % 5)));
  CHECK(calls == N && sum_of(rows[0], WIDTH) == 45);
}

/* `bind` applies to devices other than the host. */
static void bound(void) {
  int a[N];
#pragma acc parallel loop
  for (int i = 0; i < N; i++) a[i] = by_name(i) + by_string(i);
  CHECK_EACH(i, N, a[i] == 2 * i + 2000 * APART && by_name(i) == i);
}

static void with_globals(void) {
  int a[N];
  EACH(k, 4) weights[k] = k + 1;
#pragma acc update device(weights)
#pragma acc kernels loop independent
  for (int i = 0; i < N; i++) a[i] = weighted(i);
  CHECK_EACH(i, N, a[i] == i * (i % 4 + 1));
  EACH(round, 2) {
#pragma omp target teams distribute parallel for map(to: linked)
    for (int i = 0; i < N; i++) a[i] = biased(i) + stepped(i) + negated(halved(twice(i) - i));
    CHECK_EACH(i, N, a[i] == i + 5 + round + i + (i % 2 ? 42 : 31) - i / 2);
    bias++;
#pragma omp target update to(bias)
  }
}

int main(void) {
  with_loops();
  bound();
  with_globals();
  return PASS();
}

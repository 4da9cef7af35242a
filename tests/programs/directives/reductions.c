/* Each operator and each type of a reduction, beside the same loop on the host. */
#include <complex.h>
#include <stdbool.h>

#include "parts/checks.h"

/* Shorter loops would stay on one thread. */
enum { N = 12345, BINS = 7 };
static int x[N];

#define PRAGMA(...) _Pragma(#__VA_ARGS__)
#define MIN(a, b) ((b) < (a) ? (b) : (a))
#define MAX(a, b) ((b) > (a) ? (b) : (a))
#define FACTOR(i) ((i) % 3000 == 7 ? 2 : 1)

/* No variable starts at its operator's identity, and `most` stays below zero where its type can. */
#define ARITHMETIC(T, r) \
  r##sum += (T)x[i]; \
  r##product *= FACTOR(i); \
  r##least = MIN(r##least, (T)(x[i] + 20)); \
  r##most = MAX(r##most, (T)(x[i] - 20)); \
  r##all = r##all && x[i] != 100; \
  r##any = r##any || i == N - 2;
#define BITWISE(T, r) \
  r##and &= (T) ~(1 << i % 3); \
  r##or |= (T)(i % 5 * 8); \
  r##xor ^= (T)(x[i] * 1000003LL);
#define START(T, r) T r##sum = 5, r##product = 3, r##least = 99, r##most = (T)-99, r##all = 1, r##any = 0
#define CLAUSES \
  reduction(+: got_sum) reduction(*: got_product) reduction(min: got_least) reduction(max: got_most) \
  reduction(&&: got_all) reduction(||: got_any)
#define LOOP(...) PRAGMA(acc parallel loop __VA_ARGS__) for (int i = 0; i < n; i++)
#define COMPARE \
  CHECK(got_sum == sum && got_product == product && got_least == least && got_most == most); \
  CHECK(got_all == all && got_any == any)

#define REAL(T) \
  do { \
    START(T, got_); \
    START(T, ); \
    LOOP(CLAUSES) { ARITHMETIC(T, got_) } \
    EACH(i, n) { ARITHMETIC(T, ) } \
    COMPARE; \
  } while (0)
#define INTEGER(T) \
  do { \
    START(T, got_), got_and = 0x7E, got_or = 1, got_xor = 9; \
    START(T, ), and = 0x7E, or = 1, xor = 9; \
    LOOP(CLAUSES reduction(&: got_and) reduction(|: got_or) reduction(^: got_xor)) { \
      ARITHMETIC(T, got_) BITWISE(T, got_) \
    } \
    EACH(i, n) { ARITHMETIC(T, ) BITWISE(T, ) } \
    COMPARE; \
    CHECK(got_and == and && got_or == or && got_xor == xor); \
  } while (0)

static void types(int n) {
  INTEGER(signed char);
  INTEGER(unsigned short);
  INTEGER(int);
  INTEGER(unsigned);
  INTEGER(long long);
  INTEGER(unsigned long);
  REAL(float);
  REAL(double);
}

static void other_types(void) {
  bool all = true, any = false;
  long difference = 10;
#pragma omp target teams distribute parallel for reduction(&&: all) reduction(||: any) reduction(-: difference)
  for (int i = 0; i < N; i++) {
    all = all && i != 1000;
    any = any || i == 1000;
    difference -= i;
  }
  CHECK(!all && any && difference == 10 - N * (N - 1) / 2);
}

static void only_assigned(void) {
  int low = -5, high = 90, inner = 80;
#pragma acc parallel loop reduction(max: low, high)
  for (int i = 0; i < N; i++) low = high = 7;
#pragma acc parallel
  {
#pragma acc loop reduction(max: inner)
    for (int i = 0; i < N; i++) inner = 7;
  }
  CHECK(low == 7 && high == 90 && inner == 80);
}

/* A GPU has none of these. */
static void wide_types(void) {
#ifdef __TARGETDP_UNIFIED__
#elif !APART
  double complex sum = 1;
  float complex product = 1;
  long double most = -1;
#pragma acc parallel loop reduction(+: sum) reduction(*: product) reduction(max: most)
  for (int i = 0; i < N; i++) {
    sum += i + 2 * I;
    product *= i < 3 ? I : 1;
    most = MAX(most, i + 0.5L);
  }
  CHECK(sum == 1.0 + N * (N - 1) / 2 + 2 * N * I && product == -I && most == N - 0.5L);
#endif
}

static void arrays(int bins) {
  int counts[BINS] = {1}, grid[2][BINS] = {{0}}, want_counts[BINS] = {1}, want_grid[2][BINS] = {{0}};
  double most[BINS + 2] = {0}, want_most[BINS + 2] = {0}, *section = most;
#pragma acc parallel loop reduction(+: counts, grid) reduction(max: section[2:bins])
  for (int i = 0; i < N; i++) {
    counts[i % BINS]++;
    grid[i % 2][i % BINS] += x[i];
    section[2 + i % bins] = fmax(section[2 + i % bins], x[i] + i);
  }
#pragma omp target teams distribute parallel for reduction(+: counts[1:3])
  for (int i = 0; i < N; i++) counts[1 + i % 3] += 2;
  EACH(i, N) {
    want_counts[i % BINS]++, want_counts[1 + i % 3] += 2;
    want_grid[i % 2][i % BINS] += x[i];
    want_most[2 + i % bins] = fmax(want_most[2 + i % bins], x[i] + i);
  }
  CHECK_SAME(counts, want_counts);
  CHECK_SAME(grid, want_grid);
  CHECK_SAME(most, want_most);
}

static void nested(void) {
  int rows[20], total = 1, want = 1;
#pragma acc parallel reduction(+: total)
  {
#pragma acc loop gang reduction(+: total)
    for (int i = 0; i < 20; i++) {
      int row = i;
#pragma acc loop vector reduction(+: row)
      for (int j = 0; j < 50; j++) row += x[50 * i + j];
      rows[i] = row;
      total += row;
    }
  }
  EACH(i, 20) {
    int row = i;
    EACH(j, 50) row += x[50 * i + j];
    CHECK(rows[i] == row);
    want += row;
  }
  CHECK(total == want);
}

static void found_without_clauses(void) {
  int sum = 0, least = 0, count = 0, want_sum = 0, want_least = 0, want_count = 0;
#pragma acc kernels
  for (int i = 0; i < N; i++) {
    sum = x[i] + sum;
    if (x[i] - i < least) least = x[i] - i;
    if (x[i] > 0) count++;
  }
  EACH(i, N) want_sum += x[i], want_count += x[i] > 0;
  EACH(i, N) want_least = MIN(want_least, x[i] - i);
  CHECK(sum == want_sum && count == want_count && least == want_least);
}

int main(void) {
  EACH(i, N) x[i] = sample(i);
  types(N);
  types(1);
  types(0);
  other_types();
  only_assigned();
  wide_types();
  arrays(BINS - 1);
  nested();
  found_without_clauses();
  return PASS();
}

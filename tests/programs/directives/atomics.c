/* Each form of `atomic`, at each width. */
#include "parts/checks.h"

enum { N = 120 };

#define ATOMIC(statement) _Pragma("acc atomic") statement;
#define PLAIN(statement) statement;

/* The order of the iterations does not matter to any of these. */
#define UPDATES(DO, x) \
  DO(x[0]++) DO(--x[1]) DO(x[2] += i % 2) DO(x[3] = x[3] - 1) DO(x[4] = 1 + x[4]) DO(x[5] *= i % 50 ? 1 : -1) \
  DO(x[6] /= i % 50 ? 1 : 2) DO(x[7] = 100 - x[7])
#define BIT_UPDATES(DO, x) \
  DO(x[8] &= ~(1 << i % 4)) DO(x[9] |= i % 8) DO(x[10] = (i * 5 % 64) ^ x[10]) DO(x[11] <<= i == 9) \
  DO(x[12] >>= i % 60 == 0)
#define ALL_UPDATES(DO, x) UPDATES(DO, x) BIT_UPDATES(DO, x)

#define COMPARE(T, STATEMENTS) \
  do { \
    T got[13], want[13]; \
    EACH(k, 13) got[k] = want[k] = k == 6 ? 96 : 5; \
    _Pragma("acc parallel loop") for (int i = 0; i < N; i++) { STATEMENTS(ATOMIC, got) } \
    EACH(i, N) { STATEMENTS(PLAIN, want) } \
    CHECK_SAME(got, want); \
  } while (0)

static void updates(void) {
  COMPARE(signed char, ALL_UPDATES);
  COMPARE(short, ALL_UPDATES);
  COMPARE(unsigned, ALL_UPDATES);
  COMPARE(long long, ALL_UPDATES);
  COMPARE(float, UPDATES);
  COMPARE(double, UPDATES);
}

/* Whether the values are `first`, `first + 1` and so on, in any order. */
static int are_tickets(const int *values, int first) {
  int seen[N] = {0};
  EACH(i, N) if (values[i] < first || values[i] >= first + N || seen[values[i] - first]++) return 0;
  return 1;
}

static void captures(void) {
  int next[7] = {0}, got[8][N], last = N;
  double real = 0;
#pragma acc parallel loop copy(real, last)
  for (int i = 0; i < N; i++) {
#pragma acc atomic capture
    got[0][i] = next[0]++;
#pragma acc atomic capture
    got[1][i] = ++next[1];
#pragma acc atomic capture
    got[2][i] = next[2] -= 1;
#pragma acc atomic capture
    got[3][i] = next[3] = 1 + next[3];
#pragma acc atomic capture
    { got[4][i] = next[4]; next[4] += 1; }
#pragma acc atomic capture
    { next[5]--; got[5][i] = next[5]; }
#pragma acc atomic capture
    { got[6][i] = real; real = real + 1; }
#pragma acc atomic capture
    { got[7][i] = last; last = i; }
  }
  const int firsts[] = {0, 1, -N, 1, 0, -N, 0};
  CHECK_EACH(form, 7, are_tickets(got[form], firsts[form]));
  /* The swaps make a chain, from the first value to the one that is left. */
  EACH(i, N) if (got[7][i] == N) got[7][i] = last;
  CHECK(are_tickets(got[7], 0) && real == N);
}

static void openmp(void) {
  struct { char tag; short counts[3]; long long word; } record = {'t', {0}, 0};
  int tickets[N], next = 0, torn = 0, calls[N] = {0};
#pragma omp target teams distribute parallel for map(tofrom: record, next, torn)
  for (int i = 0; i < N; i++) {
    long long word;
#pragma omp atomic write
    record.word = i * 0x100000001LL;
#pragma omp atomic read
    word = record.word;
#pragma omp atomic update relaxed
    torn += word % 0x100000001LL != 0;
#pragma omp atomic
    record.counts[i % 3] += ++calls[i];
#pragma omp atomic capture
    tickets[i] = next++;
  }
  CHECK(!torn && record.tag == 't' && are_tickets(tickets, 0));
  CHECK_EACH(k, 3, record.counts[k] == N / 3);
  CHECK_EACH(i, N, calls[i] == 1);
}

/* The operation is done in the wider type, as it is without the directive. */
static void mixed_types(void) {
  int whole = -N, seen = 0, copy = 0;
#pragma acc kernels loop independent
  for (int i = 0; i < N / 2; i++) {
#pragma acc atomic update
    whole += 0.5;
#pragma acc atomic write
    seen = 7;
  }
#pragma acc serial copy(copy)
#pragma acc atomic read
  copy = seen;
  CHECK(whole == -N / 2 && copy == 7);
}

int main(void) {
  updates();
  captures();
  openmp();
  mixed_types();
  return PASS();
}

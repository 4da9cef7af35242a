/* Loops that are parallel for some arguments only. Each is called with both kinds. */
#include "parts/checks.h"

/* Shorter loops would stay on one thread. */
enum { N = 12000, SIZE = 3 * N };
static int got[SIZE], want[SIZE];

static void reset(void) { EACH(i, SIZE) got[i] = want[i] = sample(i); }

static void add_one(int *to, const int *from, int n) {
#pragma acc kernels
  for (int i = 0; i < n; i++) to[i] = from[i] + 1;
}

static void shift(int *a, int distance, int n) {
#pragma acc kernels
  for (int i = 0; i < n; i++) a[i + distance] = a[i] + 1;
}

static void number_rows(int *a, int rows, int columns, int stride) {
#pragma acc kernels
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++) a[i * stride + j] = a[i * stride + j] / 2 + i;
}

static void strided(int *a, int stride, int n) {
#pragma acc region
  for (int i = 0; i < n; i++) a[i * stride] = a[i * stride] / 2 + i;
}

/* The loop may change its own factor. */
static void scale(int *a, const int *factor, int n) {
#pragma acc kernels
  for (int i = 0; i < n; i++) a[i] += *factor;
}

static void add_to_rows(int **rows, int count, int length) {
#pragma acc kernels copyin(rows[0:count][0:length])
  for (int i = 0; i < count; i++)
    for (int j = 0; j < length; j++) rows[i][j] = rows[i][j] / 2 + i;
}

#define COMPARE(call, loops) \
  do { \
    reset(); \
    _Pragma("acc data copy(got)") call; \
    loops; \
    CHECK_SAME(got, want); \
  } while (0)

int main(void) {
  const int distances[] = {N, -N, N - 1, 1 - N, 1, -1, 0};
  EACH(k, 7) {
    int distance = distances[k];
    COMPARE(add_one(got + N + distance, got + N, N), EACH(i, N) want[N + distance + i] = want[N + i] + 1);
    COMPARE(shift(got + N, distance, N), EACH(i, N) want[N + distance + i] = want[N + i] + 1);
    COMPARE(scale(got + N, got + N + distance, N), EACH(i, N) want[N + i] += want[N + distance]);
  }
  const int strides[] = {60, 50, 49, 1, 0, -49, -50};
  EACH(k, 7) {
    int stride = strides[k], *a = want + N;
    COMPARE(number_rows(got + N, 55, 50, stride),
            EACH(i, 55) EACH(j, 50) a[i * stride + j] = a[i * stride + j] / 2 + i);
    COMPARE(strided(got + N, stride, 55), EACH(i, 55) a[i * stride] = a[i * stride] / 2 + i);
  }
  EACH(are_shared, 2) {
    int *rows[40];
    EACH(i, 40) rows[i] = got + 100 * (are_shared ? i % 3 : i);
    COMPARE(add_to_rows(rows, 40, 100),
            EACH(i, 40) EACH(j, 100) want[rows[i] - got + j] = want[rows[i] - got + j] / 2 + i);
  }
  /* With no data region, the two inferred sections overlap. */
  reset();
  add_one(got + 1, got, N);
  EACH(i, N) want[i + 1] = want[i] + 1;
  CHECK_SAME(got, want);
  return PASS();
}

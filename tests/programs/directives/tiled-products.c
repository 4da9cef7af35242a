/* Matrix products, which are tiled, at sizes that no tile divides. */
#include "parts/checks.h"

enum { MOST = 75 * 75 };

#define SHAPE int m, int n, int p

static void in_a_scalar(SHAPE, float *restrict c, const float *restrict a, const float *restrict b) {
#pragma acc kernels
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      float sum = 0;
      for (int k = 0; k < p; k++) sum += a[i * p + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
}

static void in_memory(SHAPE, float *c, const float *a, const float *b) {
#pragma acc region
  for (int i = 0; i < m; i++)
    for (int k = 0; k < p; k++)
      for (int j = 0; j < n; j++) c[i * n + j] += a[i * p + k] * b[k * n + j];
}

static void transposed(SHAPE, float *restrict c, const float *restrict a, const float *restrict b) {
#pragma acc kernels
  for (int j = 0; j < n; j++)
    for (int i = 0; i < m; i++) {
      c[i * n + j] = 0;
      for (int k = 0; k < p; k++) c[i * n + j] += a[k * m + i] * b[j * p + k];
    }
}

static void scaled(SHAPE, float alpha, float beta, float *c, const float *a, const float *b) {
#pragma omp target teams distribute parallel for collapse(2) map(to: a[0:m * p], b[0:p * n]) map(c[0:m * n])
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      float sum = 0;
      for (int k = 0; k < p; k++) sum += a[i * p + k] * b[k * n + j];
      c[i * n + j] = alpha * sum + beta * c[i * n + j];
    }
}

/* Padding a tile with zeros would change this one. */
static void min_plus(SHAPE, float *restrict c, const float *restrict a, const float *restrict b) {
#pragma acc kernels
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) {
      float least = 1000;
      for (int k = 0; k < p; k++) least = fminf(least, a[i * p + k] + b[k * n + j] + 30);
      c[i * n + j] = least;
    }
}

static void with_widths(SHAPE, float *restrict c, const float *restrict a, const float *restrict b) {
#pragma acc region
  {
#pragma acc for parallel vector(8)
    for (int i = 0; i < m; i++)
#pragma acc for parallel vector(16)
      for (int j = 0; j < n; j++) {
        double sum = 0;
        for (int k = 0; k < p; k++) sum += (double)a[i * p + k] * b[k * n + j];
        c[i * n + j] = sum;
      }
  }
}

static float a[MOST], b[MOST], c[MOST];

#define OLD sample(i * n + j + 2)

/* `step` takes `want` through each k. What lies beyond the result must not change. */
#define COMPARE(call, first, step) \
  do { \
    EACH(at, MOST) c[at] = sample(at + 2); \
    call; \
    EACH(i, m) EACH(j, n) { \
      float want = first; \
      EACH(k, p) want = step; \
      CHECK(c[i * n + j] == want); \
    } \
    for (int at = m * n; at < MOST; at++) CHECK(c[at] == sample(at + 2)); \
  } while (0)

static void products(SHAPE) {
  COMPARE(in_a_scalar(m, n, p, c, a, b), 0, want + a[i * p + k] * b[k * n + j]);
  COMPARE(in_memory(m, n, p, c, a, b), OLD, want + a[i * p + k] * b[k * n + j]);
  COMPARE(transposed(m, n, p, c, a, b), 0, want + a[k * m + i] * b[j * p + k]);
  COMPARE(scaled(m, n, p, 2, -3, c, a, b), -3 * OLD, want + 2 * a[i * p + k] * b[k * n + j]);
  COMPARE(min_plus(m, n, p, c, a, b), 1000, fminf(want, a[i * p + k] + b[k * n + j] + 30));
  COMPARE(with_widths(m, n, p, c, a, b), 0, want + a[i * p + k] * b[k * n + j]);
}

/* The result is also a factor, so the loops must run as they are written. */
static void in_place(int n) {
  static float want[MOST];
  EACH(at, MOST) c[at] = want[at] = sample(at), b[at] = at % (n + 1) == 1;
#pragma acc data copy(c)
  in_memory(n, n, n, c, c, b);
  EACH(i, n) EACH(k, n) EACH(j, n) want[i * n + j] += want[i * n + k] * b[k * n + j];
  CHECK_SAME(c, want);
}

int main(void) {
  EACH(at, MOST) a[at] = sample(at), b[at] = sample(3 * at + 1);
  products(67, 73, 35);
  products(1, 33, 75);
  products(17, 1, 1);
  products(5, 7, 0);
  in_place(35);
  return PASS();
}

/* The PGI Accelerator dialect, whose sections are [first:last]. */
#include <accel.h>

#include "parts/checks.h"

enum { N = 45 };

static void last_is_included(float *a, const float *b, int first, int last) {
#pragma acc region copyin(b[first:last]) copyout(a[first:last])
  {
    for (int i = first; i <= last; i++) a[i] = 2 * b[i];
  }
}

/* Clauses with no directive hold until the function returns. */
static void bare_clauses(float *a, float *work, int n) {
#pragma acc copy(a[0:n - 1]) local(work[0:n - 1])
#pragma acc region
  for (int i = 0; i < n; i++) work[i] = a[n - 1 - i];
#pragma acc region for
  for (int i = 0; i < n; i++) a[i] = work[i];
}

static void updates(void) {
  int a[N] = {0}, b[N] = {0};
#pragma acc data region copyin(a) local(b) if(N > 1)
  {
    a[2] = a[3] = 5;
#pragma acc update device(a[2:3])
#pragma acc region async(1)
    for (int i = 0; i < N; i++) b[i] = a[i] + 1;
#pragma acc wait(1)
#pragma acc update host(b[3:4]) if(N > 1)
    CHECK(b[2] == (APART ? 0 : 6) && b[3] == 6 && b[4] == 1 && b[5] == !APART);
    a[9] = 20;
#pragma acc region updatein(a[9:9]) updateout(b[8:9])
    for (int i = 0; i < N; i++) b[i] = a[i] + 2;
    CHECK(b[8] == 2 && b[9] == 22 && b[10] == (APART ? 0 : 2));
  }
}

static void schedules(int n) {
  int a[N][N] = {{0}}, pair[2], i, j, step;
#pragma acc region copy(a[0:n - 1][0:N - 1])
  {
#pragma acc for host
    for (step = 0; step < 3; step++) {
#pragma acc for parallel(4) unroll(2)
      for (i = 0; i < n; i++)
#pragma acc for vector(32) shortloop
        for (j = 0; j < n; j++) a[i][j] = 2 * a[i][j] + step;
    }
#pragma acc for parallel, vector(16) kernel private(pair) cache(a)
    for (i = 0; i < n; i++) {
      pair[0] = i, pair[1] = 1;
#pragma acc for seq
      for (j = 1; j < n; j++) a[i][j] = a[i][j - 1] + pair[j % 2];
    }
  }
  EACH(row, n) CHECK_EACH(column, n, a[row][column] == 4 + (column + 1) / 2 + column / 2 * row);
}

static void permuted(void) {
  int place[N], a[N];
  EACH(i, N) place[i] = i * 7 % N;
#pragma acc region for independent
  for (int i = 0; i < N; i++) a[place[i]] = i;
  CHECK_EACH(i, N, a[place[i]] == i);
}

int main(void) {
  float a[N] = {0}, b[N];
  EACH(i, N) b[i] = i;
  last_is_included(a, b, 10, 12);
  CHECK_EACH(i, N, a[i] == (i >= 10 && i <= 12 ? 2 * i : 0));
  bare_clauses(b, a, N);
  CHECK_EACH(i, N, b[i] == N - 1 - i);
  updates();
  schedules(N - 2);
  permuted();
  return PASS();
}

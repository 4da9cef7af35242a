/* Serial code and control flow among the parallel loops of one region. Each body also runs with no directive. */
#include "parts/checks.h"

/* A GPU would run shorter loops in one thread. */
enum { N = 500 };

typedef struct {
  double a[N], b[N], result;
} State;

#define SERIAL_STATEMENTS \
  { \
    double sum = 0, local[2]; \
    for (int i = 0; i < N; i++) sum += a[i]; \
    a[0] = sum; \
    local[0] = a[0] + a[1], local[1] = b[2]; \
    int length = (int)fabs(a[3]) + 20; \
    for (int i = 0; i < length; i++) b[i] = a[i] + local[i % 2]; \
    for (int i = 1; i < N; i++) b[i] += b[i - 1]; \
    result = b[N - 1]; \
  }

#define TIME_LOOP \
  for (int step = 0; step < 9; step++) { \
    if (step == 2) continue; \
    for (int i = 1; i < N - 1; i++) b[i] = a[i - 1] - a[i + 1] + step; \
    b[0] = b[N - 2], b[N - 1] = b[1]; \
    if (step == 6) break; \
    for (int i = 0; i < N; i++) a[i] = b[i]; \
    result += a[step]; \
  }

#define CONDITIONS_ON_THE_DEVICE \
  { \
    while (a[5] < 1000) { \
      for (int i = 0; i < N; i++) a[i] = 2 * fabs(a[i]) + 1; \
      result++; \
    } \
    double most; \
    do { \
      most = 0; \
      for (int i = 0; i < N; i++) most = fmax(most, a[i] /= 2); \
    } while (most > 3); \
    if (a[7] > b[7]) \
      for (int i = 0; i < N; i++) b[i] = most; \
    else \
      for (int i = 0; i < N; i++) b[i] = -most; \
  }

#define SWAPPED_POINTERS \
  { \
    double *from = a, *to = b; \
    for (int step = 0; step < 3; step++) { \
      for (int i = 1; i < N; i++) to[i] = from[i - 1] + from[i]; \
      double *old = from; \
      from = to, to = old; \
    } \
    result = from[9]; \
  }

#define JUMPS \
  switch ((int)fabs(a[1]) % 2) { \
  case 0: for (int i = 0; i < N; i++) a[i] += 1; break; \
  default: \
    for (int i = 0; i < N; i++) { \
      if (a[i] > 8) break; \
      b[i] = result += a[i]; \
    } \
  }

static State start(int seed) {
  State state = {.result = 1};
  EACH(i, N) state.a[i] = sample(i + seed), state.b[i] = sample(3 * i + seed);
  return state;
}

#define RUN(state, ...) \
  do { \
    double *a = state.a, *b = state.b, result = state.result; \
    __VA_ARGS__ \
    state.result = result; \
  } while (0)

#define COMPARE(BODY) \
  EACH(seed, 4) { \
    State got = start(seed), want = got; \
    RUN(got, _Pragma("acc kernels copy(a[0:N], b[0:N])") BODY); \
    RUN(want, BODY); \
    CHECK(memcmp(&got, &want, sizeof got) == 0); \
  }

static void with_loop_directives(void) {
  int a[N], total = 0;
#pragma omp target map(from: a) map(tofrom: total)
  {
    int scale = 2;
#pragma omp parallel for
    for (int i = 0; i < N; i++) a[i] = scale * i;
    scale = a[3];
    while (total < 7000000) {
#pragma omp parallel for reduction(+: total)
      for (int i = 0; i < N; i++) total += scale * a[i];
    }
  }
  CHECK(total == 5 * 6 * N * (N - 1));
}

int main(void) {
  COMPARE(SERIAL_STATEMENTS)
  COMPARE(TIME_LOOP)
  COMPARE(CONDITIONS_ON_THE_DEVICE)
  COMPARE(SWAPPED_POINTERS)
  COMPARE(JUMPS)
  with_loop_directives();
  return PASS();
}

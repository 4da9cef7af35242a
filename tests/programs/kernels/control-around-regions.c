/* TLPs in loops, branches and switches, with an entry's own returns and jumps. */
#include "../check.h"
#include "targetDP.h"
#define N 3001

__targetEntry__ void rotate(int *a, int *b, int steps) {
  for (int step = 0; step < steps; step++) {
    if (step == 1) continue;
    __targetTLP__(int base, N) __targetILP__(int v) b[base + v] = a[(base + v + 1) % N] + step;
    int *swapped = a;
    a = b, b = swapped;
    if (step == 4) break;
  }
}

/* The loop's condition reads what the TLP wrote to target memory. */
__targetEntry__ void halve_until_small(int *a, int *rounds) {
  while (a[N - 1] > 10) {
    __targetTLPNoStride__(int i, N) a[i] /= 2;
    ++*rounds;
  }
}

__targetEntry__ void choose(int *a, int mode) {
  if (mode < 0) return;
  switch (mode) {
    case 0:
      __targetTLPNoStride__(int i, N) a[i] = 1;
      __attribute__((fallthrough));
    case 1:
      __targetTLPNoStride__(int i, N) a[i] += 10;
      break;
    default:
      if (mode == 2) __targetTLPNoStride__(int i, N) { a[i] *= 2; }
      else goto last;
  }
  int rounds = 0;
again:
  __targetTLPNoStride__(int i, N) a[i] += 100;
  if (++rounds < 2) goto again;
last:
  a[0] = -mode;
}

/* A return in a TLP ends the chunk, and not the entry. */
__targetEntry__ int returns_a_value(int *a) {
  __targetTLP__(int base, N) {
    __targetILP__(int v) a[base + v] = 7;
    if (base % 2 == 0) return a[base]++;
    a[base] = 9;
  }
  a[N - 1] = -1;
  return 0;
}

int main(void) {
  int *a, *b;
  targetCallocUnified((void **)&a, N * sizeof *a);
  targetCallocUnified((void **)&b, N * sizeof *b);
  for (int i = 0; i < N; i++) a[i] = i;
  rotate __targetLaunch__(N)(a, b, 9);
  targetSynchronize();
  for (int i = 0; i < N; i++) CHECK(a[i] == (i + 4) % N + 9);

  for (int i = 0; i < N; i++) a[i] = i;
  *b = 0;
  halve_until_small __targetLaunch__(N)(a, b);
  targetSynchronize();
  for (int i = 0; i < N; i++) CHECK(a[i] == i / 512 && *b == 9);

  for (int mode = -1; mode <= 3; mode++) choose __targetLaunch__(N)(a, mode);
  targetSynchronize();
  for (int i = 0; i < N; i++) CHECK(a[i] == (i ? 1042 : -3));

  returns_a_value __targetLaunch__(N)(a);
  targetSynchronize();
  for (int i = 0; i < N; i++) CHECK(a[i] == (i == N - 1 ? -1 : i % VVL ? 7 : i % 2 ? 9 : 8));
  return PASS();
}

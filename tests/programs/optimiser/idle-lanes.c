/* A site that skips some code would trap or never finish if it ran it. The same goes for a value that is the
 * same at every site, if it is worked out ahead of its guard. */
#include <assert.h>
#include <limits.h>

#include "../check.h"
#include "targetDP.h"

enum { N = 77 };

typedef struct node {
  int value;
  const struct node *next;
} node;

typedef struct {
  const int *const *tables;
  int (*transform)(int);
} options;

__targetEntry__ void divide(int *out, const int *top, const int *bottom, int least, int minus_one, int zero) {
  __targetTLP__(int base, N) __targetILP__(int v) {
    const int i = base + v;
    int sum = 0;
    if (bottom[i] != 0 && !(top[i] == INT_MIN && bottom[i] == -1)) sum = top[i] / bottom[i] % 1000;
    if (top[i] != INT_MIN) sum += top[i] % minus_one;
    if (bottom[i] > 100) sum += least / minus_one + i / zero + 7 % zero;
    for (int k = 0; k < zero; k++) sum += i % zero;
    out[i] = sum;
  }
}

/* No site runs, so nothing is divided or read. */
__targetEntry__ void nothing(int *out, const int *extent, int n, int zero) {
  __targetTLPNoStride__(int i, n) out[i] = i / zero + i % extent[2] + n / zero;
}

/* From zero or below, the loop would never end. */
__targetEntry__ void collatz(int *out, const int *in) {
  __targetTLPNoStride__(int i, N) {
    int steps = -1;
    if (in[i] > 0) {
      assert(in[i] > 0);
      steps = 0;
      for (int value = in[i]; value != 1; value = value % 2 ? 3 * value + 1 : value / 2) steps++;
    }
    out[i] = steps;
  }
}

__targetEntry__ void walk(int *out, const node *const *heads, const options *absent, const options *empty) {
  __targetTLP__(int base, N) __targetILP__(int v) {
    const int i = base + v;
    int sum = 0;
    for (const node *at = heads[i]; at && at->value != 13; at = at->next) sum += at->value;
    if (sum < 0) sum = absent->tables[1][i] + empty->tables[0][0];
    if (empty->transform) sum = empty->transform(sum);
    out[i] = sum;
  }
}

/* The subscripts of idle sites lie far outside the private arrays. */
__targetEntry__ void private_tables(int *out, const int *in, int far) {
  __targetTLPNoStride__(int i, N) {
    int bins[4] = {1, 2, 3, 4};
    const int slot = in[i] * 100000000 + i % 4;
    if (in[i] == 0) bins[slot] += 10;
    if (in[i] > 100) bins[far] = 0;
    out[i] = bins[0] + 2 * bins[1] + 3 * bins[2] + (slot >= 0 && slot < 4 ? bins[slot] : 0);
  }
}

int main(void) {
  int *out, *top, *bottom;
  node *nodes;
  const node **heads;
  options *empty;
  targetMallocUnified((void **)&out, N * sizeof *out);
  targetMallocUnified((void **)&top, N * sizeof *top);
  targetMallocUnified((void **)&bottom, N * sizeof *bottom);
  targetMallocUnified((void **)&nodes, N * sizeof *nodes);
  targetMallocUnified((void **)&heads, N * sizeof *heads);
  targetCallocUnified((void **)&empty, sizeof *empty);
  for (int i = 0; i < N; i++) {
    top[i] = i % 3 ? i * 1001 - 9000 : INT_MIN;
    bottom[i] = i % 11 - 3;
    nodes[i] = (node){i, i % 5 ? &nodes[i - 1] : NULL};
    heads[i] = i % 7 ? &nodes[i] : NULL;
  }

  divide __targetLaunch__(N)(out, top, bottom, INT_MIN, -1, 0);
  nothing __targetLaunchNoStride__(N)(NULL, NULL, 0, 0);
  nothing __targetLaunchNoStride__(N)(NULL, NULL, -3, 0);
  targetSynchronize();
  for (int i = 0; i < N; i++) {
    const long quotient = bottom[i] ? (long)top[i] / bottom[i] : 0;
    CHECK(out[i] == (quotient > INT_MAX ? 0 : quotient % 1000));
  }

  static const int steps[] = {-1, 0, 1, 7, 2, 5, 8, 16};
  collatz __targetLaunchNoStride__(N)(out, bottom);
  targetSynchronize();
  for (int i = 0; i < N; i++) CHECK(out[i] == steps[bottom[i] > 0 ? bottom[i] : 0]);

  walk __targetLaunch__(N)(out, heads, NULL, empty);
  targetSynchronize();
  for (int i = 0; i < N; i++) {
    int sum = 0;
    for (int k = i; i % 7 && k >= i / 5 * 5 && k != 13; k--) sum += k;
    CHECK(out[i] == sum);
  }

  private_tables __targetLaunchNoStride__(N)(out, bottom, 1 << 28);
  targetSynchronize();
  for (int i = 0; i < N; i++) CHECK(out[i] == 14 + (bottom[i] ? 0 : (i + 1) % 4 * 10 + i % 4 + 11));
  return PASS();
}

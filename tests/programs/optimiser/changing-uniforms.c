/* Values that seem the same for every site, or for every launch, and are not. */
// with: parts/rules.c
#include "../check.h"
#include "parts/rules.h"

enum { N = 53 };

/* The other file has its own `offset`, `bias` and `STEP`. */
#define STEP 1
static __targetConst__ int offset = 5;

__target__ static int bias(int value) {
  return value + offset + STEP;
}

__target__ int (*current_rule)(int) = bias;
__target__ int (*const rules[2])(int) = {bias, other_rule};
__target__ int tally[N];

__targetEntry__ void choose_other_rule(void) {
  current_rule = other_rule;
}

__targetEntry__ void apply_rules(int *out) {
  __targetTLP__(int base, N) __targetILP__(int v) {
    const int i = base + v;
    out[i] = bias(i) + 100 * current_rule(i) + 10000 * rules[i % 3 == 0](i);
  }
}

/* The helper writes what this reads before and after it. */
__targetEntry__ void around_a_call(int *out) {
  __targetTLPNoStride__(int i, N) {
    const int before = tally[i];
    count_site(i);
    out[i] = 100 * before + tally[i];
  }
}

/* One site owns the cell, so it alone may read it. The extent was read before any site ran. */
__targetEntry__ void one_owner(int *out, int *cell, const int *same_cell, int owner) {
  __targetTLP__(int base, *same_cell) __targetILP__(int v) {
    out[base + v] = 1;
    if (base + v != owner) continue;
    const int before = *same_cell;
    *cell = 2;
    out[base + v] = 100 * before + *same_cell;
  }
}

/* Each round's weight is what the round before left in the array that it now reads. */
__targetEntry__ void rounds(int *first, int *second) {
  for (int round = 0; round < 3; round++) {
    __targetTLP__(int base, N) __targetILP__(int v) second[base + v] = first[N - 1] + first[base + v];
    int *const written = second;
    second = first;
    first = written;
  }
}

/* Every chunk starts from the values before the TLP, whatever its neighbours did with them. */
__targetEntry__ void private_parameters(int *out, const int *in, int step) {
  int table[2] = {3, 4};
  __targetTLPNoStride__(int i, N) {
    if (i % 3 == 0) step *= 2, table[i % 2] = 0;
    const int *from = i % 4 ? &in[i] : &table[1];
    out += i;
    *out = step + 10 * table[0] + 100 * *from;
  }
}

int main(void) {
  int *out, *other, want[N];
  targetMallocUnified((void **)&out, N * sizeof *out);
  targetMallocUnified((void **)&other, N * sizeof *other);

  for (int pass = 0, own = 5; pass < 2; pass++) {
    apply_rules __targetLaunch__(N)(out);
    targetSynchronize();
    for (int i = 0; i < N; i++) {
      const int here = i + own + 1, there = 2 * i + 10;
      CHECK(out[i] == here + 100 * (pass ? there : here) + 10000 * (i % 3 ? here : there));
    }
    own = 9;
    copyConstToTarget(&offset, &own, sizeof own);
    choose_other_rule __targetLaunch__(1)();

    around_a_call __targetLaunchNoStride__(N)(out);
    targetSynchronize();
    for (int i = 0; i < N; i++) CHECK(out[i] == 100 * pass * i + (pass + 1) * i);
  }

  for (int owner = 0; owner < N; owner += 13) {
    other[0] = N;
    one_owner __targetLaunch__(N)(out, other, other, owner);
    targetSynchronize();
    for (int i = 0; i < N; i++) CHECK(out[i] == (i == owner ? 100 * N + 2 : 1));
  }

  for (int i = 0; i < N; i++) out[i] = want[i] = i;
  rounds __targetLaunch__(N)(out, other);
  for (int turn = 0; turn < 3; turn++)
    for (int i = 0; i < N; i++) want[i] += want[N - 1];
  targetSynchronize();
  for (int i = 0; i < N; i++) CHECK(other[i] == want[i]);

  private_parameters __targetLaunchNoStride__(N)(out, other, 1);
  targetSynchronize();
  for (int i = 0; i < N; i++)
    CHECK(out[i] == (i % 3 ? 1 : 2) + (i % 6 ? 30 : 0) + 100 * (i % 4 ? want[i] : 4));
  return PASS();
}

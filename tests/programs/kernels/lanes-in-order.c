// flags: -w
/* Through private variables, an ILP is a loop that takes its lanes in order. */
#include "../check.h"
#include "targetDP.h"
#define N 1001

__target__ static unsigned next_random(unsigned *state) { return *state = *state * 5 + 1; }
__target__ static void add_lane_numbers(int *chunk) { __targetILP__(int v) chunk[v] += v + 1; }

__targetEntry__ void random_numbers(int *out) {
  __targetTLP__(int base, N) {
    unsigned state = base;
    __targetILP__(int v) out[base + v] = next_random(&state);
  }
}

__targetEntry__ void neighbouring_lanes(int *out) {
  __targetTLP__(int base, N) {
    int running[VVL + 1] = {0}, v = 99, k;
    __targetILP__(v) running[v + 1] = running[v] + base + v;
    __targetILP__(v) for (k = 0; k < 3; k++) out[base + v] = running[v + 1];
    out[base] += 1000 * k;
  }
}

__targetEntry__ void jumps(int *out) {
  __targetTLP__(int base, N) {
    __targetILP__(int v) out[base + v] = 0;
    __targetILP__(int v) {
      if (v == 1) continue;
      if (v == 3) break;
      out[base + v] += 1;
    }
    __targetILP__(int v) {
      if (v == 2) return;
      out[base + v] += 10;
    }
    out[base] += 100;
  }
}

/* The inner ones are plain loops over the running lanes. */
__targetEntry__ void nested(int *out) {
  __targetTLP__(int base, N) {
    int counts[VVL] = {0};
    __targetILP__(int v) {
      __targetILP__(int w) counts[w] += 100;
      add_lane_numbers(counts);
    }
    __targetILP__(int v) out[base + v] = counts[v];
  }
}

#define EACH_IS(kernel, want) \
  kernel __targetLaunch__(N)(out); \
  targetSynchronize(); \
  for (int i = 0; i < N; i++) { \
    const int v = i % VVL, base = i - v, lanes = LANES_AT(i, N); \
    CHECK(out[i] == (want)); \
  }

int main(void) {
  int *out;
  targetCallocUnified((void **)&out, N * sizeof *out);
  EACH_IS(random_numbers, 5 * (v ? out[i - 1] : base) + 1)
  EACH_IS(neighbouring_lanes, (v + 1) * base + v * (v + 1) / 2 + (v ? 0 : 3000))
  EACH_IS(jumps, (v == 0 || v == 2) + (v < 2 ? 10 : 0) + (v == 0 && lanes <= 2 ? 100 : 0))
  EACH_IS(nested, lanes * (101 + v))
  return PASS();
}

// flags: -ffp-contract=off
/* Without contraction, arithmetic gives the same bits everywhere, and nothing is reassociated. */
#include "../check.h"
#include "targetDP.h"
#define N 67

__targetEntry__ void compute(double *out, double near_one, double big, float third) {
  __targetTLP__(int base, N) __targetILP__(int v) {
    double sum = big;
    for (int k = 0; k < 16; k++) sum += 1;
    out[base + v] = near_one * near_one - 1;
    out[N + base + v] = sum - big;
    out[2 * N + base + v] = (base + v) / 49.0;
    out[3 * N + base + v] = sqrtf(base + v) / third;
  }
}

int main(void) {
  volatile double divisor = 49;
  volatile float third = 1.f / 3;
  double *out;
  targetMallocUnified((void **)&out, 4 * N * sizeof *out);
  compute __targetLaunch__(N)(out, 1 + 0x1p-30, 0x1p53, third);
  targetSynchronize();
  for (int i = 0; i < N; i++) {
    CHECK(out[i] == 0x1p-29 && out[N + i] == 0);
    CHECK(out[2 * N + i] == i / divisor && out[3 * N + i] == sqrtf(i) / third);
  }
  return PASS();
}

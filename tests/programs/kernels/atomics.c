/* Atomics in target code lose nothing, within a chunk or between threads. */
#include "../check.h"
#include "targetDP.h"
#define N 20011

typedef struct {
  int bins[7], next, least;
  unsigned long long greatest;
  float halves;
  double sum, largest;
} totals_t;

__targetEntry__ void gather(totals_t *totals, int *owners) {
  __targetTLP__(int base, N) __targetILP__(int v) {
    const int site = base + v;
    targetAtomicAdd(&totals->bins[site % 7], 1);
    targetAtomicAdd(&totals->halves, 0.5);
    targetAtomicAdd(&totals->sum, site);
    targetAtomicMin(&totals->least, 5 - site);
    targetAtomicMax(&totals->greatest, (unsigned long long)site << 40);
    targetAtomicMax(&totals->largest, site / 4.0);
    owners[targetAtomicAdd(&totals->next, 1)] = site;
  }
}

int main(void) {
  static char is_seen[N];
  totals_t *totals;
  int *owners;
  targetCallocUnified((void **)&totals, sizeof *totals);
  targetCallocUnified((void **)&owners, N * sizeof *owners);
  gather __targetLaunch__(N)(totals, owners);
  targetSynchronize();
  for (int bin = 0; bin < 7; bin++) CHECK(totals->bins[bin] == (N + 6 - bin) / 7);
  CHECK(totals->halves == N / 2.0 && totals->sum == N * (N - 1.0) / 2 && totals->least == 6 - N);
  CHECK(totals->greatest == (N - 1ull) << 40 && totals->largest == (N - 1) / 4.0);
  for (int i = 0; i < N; i++) CHECK(!is_seen[owners[i]]++);
  return PASS();
}

/* Host code may take a target variable's address, and give it to a kernel. */
#include "../check.h"
#include "targetDP.h"
#define N 50

__targetConst__ int t_table[4] = {1, 2, 3, 4};
__target__ int t_results[N];

__targetEntry__ void look_up(int *results, const int *table, const int *unused) {
  __targetTLP__(int base, N) __targetILP__(int v) results[base + v] = table[(base + v) % 3] + (unused != NULL);
}

int main(void) {
  int got[N], changed = 40;
  copyConstToTarget(&t_table[3], &changed, sizeof changed);
  look_up __targetLaunch__(N)(t_results, &t_table[1], NULL);
  copyConstFromTarget(got, t_results, sizeof got);
  for (int i = 0; i < N; i++) CHECK(got[i] == (i % 3 == 2 ? 40 : 2 + i % 3));
  return PASS();
}

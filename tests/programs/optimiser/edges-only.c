/* A kernel that has nothing to do in the middle of a row, and one that adds up atomically under a guard. */
#include "../check.h"
#include "targetDP.h"

enum { ROWS = 40, ROW = 37, N = ROWS * ROW };

__targetEntry__ void ends(int *a, int row, int n) {
  __targetTLPNoStride__(int i, n) {
    const int z = i % row;
    if (z == 0 || z == 2 || z == row - 1) a[i] += z + 1;
  }
}

__targetEntry__ void totals(int *results, int *never, const int *a, int row, int n) {
  __targetTLPNoStride__(int i, n) {
    if (i % row < 1) continue;
    targetAtomicAdd(&results[0], a[i]);
    if (a[i] > 0) targetAtomicMin(&results[1], a[i]);
    targetAtomicMax(&results[2], a[i] - 100);
    if (a[i] < 0) targetAtomicAdd(never, 1);
  }
}

int main(void) {
  int host[N], results[3] = {5, 1000, -1000}, *a, *t_results;
  targetCalloc((void **)&a, sizeof host);
  targetMalloc((void **)&t_results, sizeof results);
  copyToTarget(t_results, results, sizeof results);
  ends __targetLaunchNoStride__(N)(a, ROW, N);
  totals __targetLaunchNoStride__(N)(t_results, NULL, a, ROW, N);
  copyFromTarget(host, a, sizeof host);
  copyFromTarget(results, t_results, sizeof results);
  for (int i = 0; i < N; i++) CHECK(host[i] == (i % ROW == 0 || i % ROW == 2 || i % ROW == ROW - 1 ? i % ROW + 1 : 0));
  CHECK(results[0] == 5 + ROWS * (3 + ROW) && results[1] == 3 && results[2] == ROW - 100);
  return PASS();
}

/* Statements around TLPs, and a TLP in a loop. */
#include "targetDP.h"

__targetEntry__ void steps(int *counts, int n, int rounds) {
  counts[0] = 100;
  for (int round = 1; round <= rounds; round++) {
    __targetTLPNoStride__(int i, n) counts[i] += round;
  }
  counts[n - 1] = -counts[0];
}

int main(void) {
  int *t_counts;
  targetCalloc((void **)&t_counts, 4 * sizeof(int));
  steps __targetLaunch__(4)(t_counts, 4, 3);
  puts(targetIntSum(t_counts, 4) == 12 ? "ok" : "wrong");
  return 0;
}

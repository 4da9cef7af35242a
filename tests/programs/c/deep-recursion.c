/* Recursion that needs several times the 1 KB of stack that CUDA gives a thread. */
#include "../check.h"
#include "targetDP.h"

#define SITES 1000
#define DEPTH 60

/* Each call lends the next a variable, so no compiler makes a loop of this. */
__target__ static long sum_of_levels(int left, const volatile int *above) {
  const volatile int level = *above + 1;
  return left ? sum_of_levels(left - 1, &level) + level : 0;
}

__targetEntry__ void descend(long *sums, int depth) {
  __targetTLPNoStride__(int site, SITES) sums[site] = sum_of_levels(depth, &(int){site});
}

int main(void) {
  long *t_sums, sums[SITES];
  targetMalloc((void **)&t_sums, sizeof sums);
  descend __targetLaunchNoStride__(SITES)(t_sums, DEPTH);
  copyFromTarget(sums, t_sums, sizeof sums);
  targetFree(t_sums);
  for (int site = 0; site < SITES; site++) CHECK(sums[site] == DEPTH * site + DEPTH * (DEPTH + 1) / 2);
  return PASS();
}

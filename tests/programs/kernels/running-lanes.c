/* How many lanes run: in helpers at any depth, in the last chunk, and outside any TLP. */
#include "../check.h"
#include "targetDP.h"
#define N (5 * VVL + 1)

__target__ static int count_lanes(int depth);
static int unmarked(void) { return count_lanes(0); }

__target__ static int count_lanes(int depth) {
  int count = 0;
  if (depth > 0) return depth == 1 ? unmarked() : count_lanes(depth - 1);
  __targetILP__(int v) count++;
  return count;
}

__targetHost__ __target__ static int on_both_sides(void) {
  int last = -1;
  __targetILP__(int v) last = v;
  return last + 1;
}

__targetEntry__ void count(int *inside, int *outside) {
  outside[0] = count_lanes(0);
  __targetTLP__(int base, N) {
    int (*counter)(int) = count_lanes;
    const int lanes = targetLanes(), deep = count_lanes(3), indirect = counter(0), both = on_both_sides();
    __targetILP__(int v) inside[base + v] = lanes == deep && deep == indirect && deep == both ? lanes : -1;
  }
  outside[1] = count_lanes(2), outside[2] = targetLanes(), outside[3] = 0;
  __targetILP__(int v) outside[3]++;
}

int main(void) {
  int *inside, *outside, on_the_host = 0;
  targetCallocUnified((void **)&inside, (N + VVL) * sizeof *inside);
  targetCallocUnified((void **)&outside, 4 * sizeof *outside);
  count __targetLaunch__(N)(inside, outside);
  targetSynchronize();
  for (int i = 0; i < N + VVL; i++) CHECK(inside[i] == (i < N ? LANES_AT(i, N) : 0));
  for (int i = 0; i < 4; i++) CHECK(outside[i] == VVL);
  __targetILP__(int v) on_the_host++;
  CHECK(on_the_host == VVL && on_both_sides() == VVL && NILP == VVL);
  return PASS();
}

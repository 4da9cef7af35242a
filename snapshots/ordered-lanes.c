// flags: -DVVL=4
/* Lanes that share a private variable run in order. */
#include "targetDP.h"

__targetEntry__ void running_sums(int *out, int n) {
  __targetTLP__(int base, n) {
    int sum = 0;
    __targetILP__(int v) out[base + v] = sum += base + v;
  }
}

int main(void) {
  int *t_out;
  targetCalloc((void **)&t_out, 8 * sizeof(int));
  running_sums __targetLaunch__(6)(t_out, 6);
  puts(targetIntSum(t_out, 8) == 0 + 1 + 3 + 6 + 4 + 9 ? "ok" : "wrong");
  return 0;
}

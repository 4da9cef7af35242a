// flags: -DVVL=4
/* ILPs in helpers: one that only this file calls, and one that other files may call. */
#include "targetDP.h"

__target__ static void numbers(int base, double scratch[VVL]) {
  __targetILP__(int v) scratch[v] = base + v;
}

__target__ void store(double *chunk, const double scratch[VVL]) {
  __targetILP__(int v) chunk[v] = 2 * scratch[v];
}

__targetEntry__ void fill(double *field, int n) {
  __targetTLP__(int base, n) {
    double scratch[VVL];
    numbers(base, scratch);
    store(field + base, scratch);
  }
}

int main(void) {
  double *t_field;
  targetCalloc((void **)&t_field, 8 * sizeof(double));
  fill __targetLaunch__(5)(t_field, 5);
  puts(targetDoubleSum(t_field, 8) == 20 ? "ok" : "wrong");
  return 0;
}

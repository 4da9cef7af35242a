// flags: -DVVL=4
/* Independent lanes, a target constant, and a masked last chunk. */
#include "targetDP.h"
#define SITES 10

__targetConst__ double t_offset;

/* Adds the offset to each site. */
__targetEntry__ void shift(double *field) {
  __targetTLP__(int base, SITES) {
    __targetILP__(int v) field[base + v] += t_offset; /* one lane */
  }
}

int main(void) {
  double offset = 1.5, *t_field;
  targetCalloc((void **)&t_field, 12 * sizeof(double));
  copyConstToTarget(&t_offset, &offset, sizeof offset);
  shift __targetLaunch__(SITES)(t_field);
  puts(targetDoubleSum(t_field, 12) == 15 ? "ok" : "wrong");
  return 0;
}

/* A program may set VVL itself, and have fallbacks for the keywords, with no header of ours. */
#define VVL 5
#ifndef __targetILP__
#define __targetILP__(v) for (v = 0; v < 0; v++)
#endif
#include "../check.h"

__targetEntry__ void number(int *out) {
  int base, v;
  __targetTLP__(base, 12) __targetILP__(v) out[base + v] = 10 * base + v;
}

int main(void) {
  int *out;
  targetCallocUnified((void **)&out, 15 * sizeof *out);
  number __targetLaunch__(12)(out);
  targetSynchronize();
  for (int i = 0; i < 15; i++) CHECK(out[i] == (i < 12 ? i / 5 * 50 + i % 5 : 0));
  return PASS();
}

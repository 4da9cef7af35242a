/* // flags: -std=c89 -pedantic
 * In ISO C90, later keywords are names, and what we generate must be C90 too. */
#include "../check.h"
#include "targetDP.h"

__target__ static void add(double *chunk, int inline) {
  int v;
  __targetILP__(v) chunk[v] += inline;
}

__targetEntry__ void fill(double *out, int n) {
  int base, v, typeof = 2, asm = 3, restrict[2];
  restrict[0] = 1;
  __targetTLP__(base, n) {
    restrict[1] = (typeof) * (asm);
    asm = restrict[0] + restrict[1];
    add(out + base, asm);
    __targetILP__(v) out[base + v] += base + v;
  }
}

int main(void) {
  double *out;
  int i;
  targetCallocUnified((void **)&out, 11 * sizeof *out);
  fill __targetLaunch__(10)(out, 10);
  targetSynchronize();
  for (i = 0; i < 11; i++) CHECK(out[i] == (i < 10 ? i + 7 : 0));
  return PASS();
}

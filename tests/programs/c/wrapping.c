// flags: -fwrapv
/* With -fwrapv, signed overflow wraps on every target. */
#include <limits.h>

#include "../check.h"
#include "targetDP.h"

__targetEntry__ void overflow(int *out, int most) {
  __targetTLPNoStride__(int i, 1) {
    int counter = most, total = most;
    out[i] = most + 1 < most;
    out[1] = counter++ == most && counter < most;
    total += 2;
    out[2] = total < most && most * 2 / 2 == -1;
  }
}

int main(void) {
  int *out;
  targetCallocUnified((void **)&out, 3 * sizeof *out);
  overflow __targetLaunchNoStride__(1)(out, INT_MAX);
  targetSynchronize();
  CHECK(out[0] == 1 && out[1] == 1 && out[2] == 1);
  return PASS();
}

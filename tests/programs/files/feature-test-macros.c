/* Without our header, nothing comes before the program's own feature-test macro. */
#define _GNU_SOURCE
#include <sched.h>
#include <string.h>

#include "../check.h"

__targetEntry__ void fill(double *out) { __targetTLPNoStride__(int i, 3) out[i] = exp10(i); }

int main(void) {
  double *out;
  cpu_set_t processors;
  CPU_ZERO(&processors);
  targetMallocUnified((void **)&out, 3 * sizeof *out);
  fill __targetLaunch__(3)(out);
  targetSynchronize();
  CHECK_NEAR(out[2], 100.0, 1e-15);
  CHECK(*strchrnul("abc", 'z') == 0 && CPU_COUNT(&processors) == 0);
  return PASS();
}

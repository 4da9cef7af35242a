/* What C++ would refuse or change, and the local declarations that move to file scope. */
#include <math.h>

#include "targetDP.h"

__targetEntry__ void convert(void *memory, float two) {
  static const int table[] = {[1] = 5};
  struct pair { int old, new; };
  __targetTLPNoStride__(int i, 1) {
    double *out = memory;
    const struct pair this = {.new = sizeof 'a', .old = table[i + 1]};
    out[i] = sqrt(two) + this.new * this.old;
  }
}

int main(void) {
  double *t_out;
  targetMalloc((void **)&t_out, sizeof(double));
  convert __targetLaunch__(1)(t_out, 2);
  puts(targetDoubleSum(t_out, 1) == 1.4142135623730951 + 20 ? "ok" : "wrong");
  return 0;
}

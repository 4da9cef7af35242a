// flags: -DSTEP=2
/* Constructs that macros make, a kernel in a header, and conditionals inside a kernel. */
#include "parts/clear.h"

#define EACH_SITE(i) __targetTLPNoStride__(int i, n)
#define RUN(kernel) kernel __targetLaunch__(3)(t_data, 3)

__targetEntry__ void add(int *data, int n) {
  EACH_SITE(i) {
#if STEP > 1
    data[i] += STEP;
#else
    data[i]++;
#endif
  }
}

int main(void) {
  int *t_data;
  targetMalloc((void **)&t_data, 3 * sizeof(int));
  RUN(clear);
  RUN(add);
  puts(targetIntSum(t_data, 3) == 3 * STEP ? "ok" : "wrong");
  return 0;
}

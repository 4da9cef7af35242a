#include "parts/faulty-kernel.h"

__targetEntry__ void after_the_header(double *x, int n) {
#if VVL == 1
  __targetTLP__(int i, n) /* a comment */ x[i] = \
      gone;
//    ^ E0102 `gone`
#else
  x[n] = never_seen;
#endif
}

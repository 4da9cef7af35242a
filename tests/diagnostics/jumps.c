#include "targetDP.h"

__targetEntry__ void kernel(double *x, int n) {
  for (int round = 0; round < 2; round++) {
    __targetTLPNoStride__(int i, n) {
      if (x[i] < 0) break;
//                  ^ E0206 `continue` ends this one
      if (x[i] > 9) goto after;
//                  ^ E0206 `goto` cannot leave a TLP
    inside:
      x[i] = 0;
    }
  }
after:
  if (n == 3) goto inside;
//            ^ E0206 cannot enter
  switch (n) {
    __targetTLPNoStride__(int i, n) {
      case 1: x[i] = 1;
//    ^ E0206 `switch` cannot jump into
    }
  }
}

__targetEntry__ void has_no_loop(double *x, int n) {
  if (n < 0) break;
//           ^ E0206 not in a loop
  if (n > 9) continue;
//           ^ E0206 not in a loop
  __targetTLPNoStride__(int i, n) x[i] = 0;
}

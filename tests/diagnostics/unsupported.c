// only: gcc
#include "targetDP.h"

__targetEntry__ void nests_a_function(double *x, int n) {
  double half(double y) { return y / 2; }
//       ^ E0105 move it to file scope
  __targetTLPNoStride__(int i, n) x[i] = half(x[i]);
}

__targetEntry__ void jumps_from_assembly(int n) {
  __targetTLPNoStride__(int i, n) {
    __asm__ goto("" : : : : done);
//  ^ E0105 `asm goto`
  done:;
  }
}

__targetEntry__ void repeats_a_side_effect(int *x, int n) {
  __targetTLPNoStride__(int i, n) {
    int same[4] = {[0 ... 3] = x[i]++};
//                             ^ E0105 side effect
  }
}

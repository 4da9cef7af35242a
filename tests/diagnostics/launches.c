#include "targetDP.h"

static void plain(double *x) { x[0] = 0; }
__target__ void helper(double *x) { x[0] = 0; }
__targetEntry__ void fill(double *x, int n) { __targetTLPNoStride__(int i, n) x[i] = 0; }

__targetEntry__ void launches_another(double *x, int n) {
  fill __targetLaunch__(n)(x, n);
//^ E0207 launch it from host code
}

void host(double *x, int n) {
  plain __targetLaunch__(n)(x);
//^ E0207 `plain` is launched, but is not an entry
  helper __targetLaunchNoStride__(n)(x);
//^ E0207 mark it `__targetEntry__`
  fill __targetLaunch__(n)(x);
//^ E0104 `fill` takes 2 arguments, but gets 1
  fill __targetLaunch__(x, n);
//     ^ E0207 (extent) (arguments)
  fill __targetLaunch__()(x, n);
//     ^ E0207 (extent) (arguments)
  __targetLaunch__(n) fill(x, n);
//^ E0207 expected the form
}

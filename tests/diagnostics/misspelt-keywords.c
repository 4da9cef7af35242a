#include "targetDP.h"

__targetEntri__ void entry(double *x) { x[0] = 0; }
//< E0102 did you mean `__targetEntry__`?

__targetEntry__ void loops(double *x, int n) {
  int i;
  __targetTlp__(i, n) { x[i] = 0; }
//^ E0102 did you mean `__targetTLP__`?
}

void host(double *x, int n) {
  loops __targetLaunch(n)(x, n);
//      ^ E0102 did you mean `__targetLaunch__`?
}

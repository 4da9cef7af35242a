// flags: -DVVL=200
#include "targetDP.h"
int global;

__targetEntry__ void kernel(double *x, double length, int n) {
  double real;
  const int fixed = 0;
  int indices[2];
  __targetTLP__(real, n) x[0] = real;
//              ^ E0204 an integer type, not `double`
  __targetTLP__(global, n) x[global] = 0;
//              ^ E0204 local variable
  __targetTLP__(indices[0], n) x[0] = 0;
//              ^ E0204 local variable
  __targetTLP__(int i = 2, n) x[i] = 0;
//              ^ E0204 no initialiser
  __targetTLP__(fixed, n) x[fixed] = 0;
//              ^ E0204 `const`
  __targetTLP__(int i, length) x[i] = 0;
//                     ^ E0204 must be an integer, not `double`
  __targetTLP__(int i, n) __targetILP__(float v) x[i] = v;
//                                      ^ E0204 an integer type, not `float`
  __targetTLP__(int i, n) __targetILP__(signed char v) x[i + v] = 0;
//                                      ^ E0204 cannot count to VVL
}

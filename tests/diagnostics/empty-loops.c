#include "targetDP.h"

__targetEntry__ void kernel(double *x, int n) {
  int base, v;
  __targetTLP__(int i, n);
//                       ^ W0206 all that the TLP runs
  __targetTLP__(base, n) {
    __targetILP__(v);
//                  ^ W0206 all that the ILP runs
    x[base + v] = 0;
    __targetILP__(v) {}
  }
}

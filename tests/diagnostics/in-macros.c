/* A fault in an argument is shown there. One in a macro's body is shown at the call, and in the macro. */
#include <assert.h>

#include "targetDP.h"
#define EACH_SITE(i) __targetTLP__(i, n)
#define ADDRESS(site) (nsites * field + (site))
#define TWICE(statement) statement; statement
#define STOP break

__targetEntry__ void kernel(double *x, int nsites, int n) {
  double real;
  EACH_SITE(int base) {
    x[ADDRESS(base)] = 0;
//    ^ E0102 in the macro `ADDRESS`
    x[0] = 1, assert(NULL != x && absent > 0);
//                                ^ E0102 `absent`
    TWICE(x[base] =
          x[base] + missing);
//                  ^ E0102 `missing`
    if (x == NULL) STOP;
//                 ^ E0206 in the macro `STOP`
  }
  EACH_SITE(real) x[0] = 0;
//          ^ E0204 integer
}

// flags: --target=cuda
#include <complex.h>

#include "targetDP.h"

double host_variable;
double elsewhere(double x);
__targetHost__ double for_the_host(double x) { return x; }

static double inner(double x) { return elsewhere(x); }
//                                     ^ E0301 `kernel` reaches `outer`
__target__ static double outer(double x) { return inner(x); }

__targetEntry__ void kernel(double *x, int n) {
  __targetTLPNoStride__(int i, n) {
    x[i] = outer(x[i]);
    x[i] = for_the_host(x[i]);
//         ^ E0301 `__targetHost__`
    x[i] = host_variable;
//         ^ E0302 `host_variable`
    long double wide;
//              ^ E0303 `long double`
    double complex z;
//                 ^ E0303 `_Complex`
    double scratch[n];
//         ^ E0303 variable-length array
    __asm__("");
//  ^ E0303 assembly
#pragma omp atomic
    x[0] += 1;
//  ^ E0303 OpenMP
  }
}

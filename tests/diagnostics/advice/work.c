// flags: --info
// only: x86_64
#include <math.h>
#include <stdio.h>

#include "targetDP.h"

__target__ double elsewhere(double x);
double of_the_host(double x);

__targetEntry__ void calls(double *x, double (*function)(double), int n) {
  __targetTLPNoStride__(int i, n)
//^ R0401 runs 4 sites at a time
    x[i] = elsewhere(x[i]) +
//         ^ R0405 call of `elsewhere`, whose body
           function(x[i]) +
//         ^ R0405 through a pointer
           tgamma(x[i]) + exp(x[i]);
//         ^ R0405 `tgamma` has no vector form
}

__targetEntry__ void atomics(int *counts, int *total, int *ticket, const double *x, int n) {
  __targetTLPNoStride__(int i, n) targetAtomicAdd(&counts[(int)x[i]], 1);
//^ R0402 because of accesses or calls that each lane makes apart
//                                ^ R0406 its address differs
  __targetTLPNoStride__(int i, n) ticket[i] = targetAtomicAdd(total, 1);
//^ R0402 because of accesses or calls that each lane makes apart
//                                            ^ R0406 its result is used
}

__targetEntry__ void divides(int *out, const int *in, const int *extent, int n) {
  __targetTLPNoStride__(int i, n) out[i] = in[i] / extent[0] + in[i] / 7;
//^ R0401 runs 8 sites at a time
//                                         ^ R0407 vectors have no instruction
  __targetTLPNoStride__(int i, n) out[i] = 3 * i % extent[0];
//^ R0401 runs 8 sites at a time
//                                         ^ R0407 did not become a loop nest
}

__targetEntry__ void iterates(double *x, int n) {
  __targetTLPNoStride__(int i, n) {
//^ R0401 runs 4 sites at a time
    double y = x[i];
    while (y > 1) y = sqrt(y) - 0.1;
//  ^ R0408 different times
    x[i] = y;
  }
}

__targetEntry__ void widens(float *x, double *sum, int n) {
  __targetTLPNoStride__(int i, n) x[i] = 0.1 * x[i] + 1;
//^ R0401 runs 4 sites at a time
//                                             ^ R0409 this `float` becomes one
  __targetTLPNoStride__(int i, n) targetAtomicAdd(sum, (double)x[i]);
//^ R0401 runs 4 sites at a time
}

__targetEntry__ void several_obstacles(double *x, const double *table, volatile int *flag, int n) {
  __targetTLPNoStride__(int i, n) {
//^ R0402 because of a value of type `long double`
//^ R0402 because of a volatile or atomic value
    double y = table[3 * i] +
               *flag;
    long double wide = x[i];
    x[i] = y + table[5 * i];
//             ^ R0403 40 bytes apart
    x[i] += (double)wide;
  }
}

__targetEntry__ void two_calls(double *x, int n) {
  __targetTLPNoStride__(int i, n)
//^ R0402 because of the call of `of_the_host`
    x[i] = of_the_host(x[i]) +
//         ^ R0405 call of `of_the_host`, whose body
           of_the_host(i);
}

// flags: --info --target=cuda --vvl=4
#include "targetDP.h"

__targetConst__ int t_extent[3];
__target__ double elsewhere(double x);

__targetEntry__ void clean(double *out, const double *in, int n) {
  __targetTLP__(int base, n) __targetILP__(int v) {
//^ R0302 became multiplications
    int at[3];
    targetCoords3D(at, t_extent, base + v);
    out[n - 1 - base - v] = in[targetIndex3D(at[0], at[1], (at[2] + 1) % t_extent[2], t_extent)];
  }
}

__targetEntry__ void accesses(double *out, const double *in, const int *next, int n) {
  __targetTLP__(int base, n) __targetILP__(int v)
//^ R0302 read-only loads
    out[base + v] = in[3 * (base + v)] +
//                  ^ R0403 24 bytes apart in this access, so it is not coalesced
                    in[next[base + v]];
//                  ^ R0404 is a gather
}

__targetEntry__ void works(double *x, double *sum, const int *extent, int n) {
  __targetTLPNoStride__(int i, n) {
//^ R0302 became multiplications
    x[i] = elsewhere(x[i]) + i / n +
//         ^ R0405 call of `elsewhere`, whose body
           i / extent[0];
//         ^ R0407 stays a division
    targetAtomicAdd(sum, x[i]);
//  ^ R0406 queue at its one address
  }
}

__targetEntry__ void lanes_together(double *x, int n) {
  __targetTLP__(int base, n) {
//^ R0302 all 4 lanes
//^ R0301 all 4 lanes
    double sum = 0;
    __targetILP__(int v) x[base + v] = sum += x[base + v];
  }
}

__targetEntry__ void two_passes(double *x, int n) {
  __targetTLPNoStride__(int i, n) x[i] = 1;
//^ R0302 split into 2
  __targetTLPNoStride__(int i, n) x[i] += 1;
//^ R0302 split into 2
}

__targetEntry__ void stores_once(double *x, int n) {
  x[n] = 0;
//^ R0303 store must happen once
  __targetTLPNoStride__(int i, n) x[i] = 1;
//^ R0302 one thread runs the rest
}

__targetEntry__ void reads_first(double *x, int n) {
  const double first = x[0];
//                     ^ R0303 may write what this reads
  __targetTLPNoStride__(int i, n) x[i] /= first;
//^ R0302 one thread runs the rest
}

__targetEntry__ void steps(double *x, int count, int n) {
//                   ^ R0303 TLP in a loop
  for (int step = 0; step < count; step++) __targetTLPNoStride__(int i, n) x[i] *= 2;
//                                         ^ R0302 one thread runs the rest
}

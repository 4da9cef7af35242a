// flags: --info
// only: x86_64
#include <stdio.h>

#include "targetDP.h"

__targetConst__ int extent[3], halo;
__target__ double elsewhere(int site, const double *x);

__targetEntry__ void flat(double *x, int n) {
  __targetTLP__(int i, n) __targetILP__(int v) x[i + v] *= 2;
//^ R0401 runs 4 sites at a time
}

__targetEntry__ void single_precision(float *x, size_t n) {
  __targetTLPNoStride__(size_t i, n) x[i] *= 2.0f;
//^ R0401 runs 8 sites at a time
}

__targetEntry__ void guarded(double *out, const double *in, int n) {
  __targetTLPNoStride__(int i, n) {
//^ R0401 3-D loop nest; its tests of coordinates became loop bounds
    int at[3];
    targetCoords3D(at, extent, i);
    if (at[2] < halo || at[2] >= extent[2] - halo || at[0] == 0) continue;
    out[i] = in[targetIndex3D(at[0] - 1, at[1], at[2] + 1, extent)];
  }
}

__targetEntry__ void strides(double *out, const double *in, unsigned plane, unsigned row, unsigned n) {
  __targetTLPNoStride__(unsigned i, n) {
//^ R0401 3-D loop nest; its tests of coordinates became loop bounds
    const unsigned x = i / plane, y = i % plane / row, z = i % row;
    if (x > 0 && y > 0 && z > 0) out[i] = in[i - plane] + in[i - row] + in[i - 1];
  }
}

__targetEntry__ void periodic(double *out, const double *in, int rows, int columns) {
  __targetTLPNoStride__(int i, rows * columns) {
//^ R0401 2-D loop nest; the ends of each row run apart
    out[i] = in[i / columns * columns + (i % columns + 1) % columns];
  }
}

__targetEntry__ void many_streams(double *out, const double *in, int n) {
  __targetTLPNoStride__(int i, n) {
//^ R0401 split into 6 stages
    for (int p = 0; p < 12; p++) out[p * n + i] = in[p * n + i];
  }
}

__targetEntry__ void reduces(double *sum, const double *x, int n) {
  __targetTLPNoStride__(int i, n) targetAtomicAdd(sum, x[i] * x[i]);
//^ R0401 each thread gathers its atomic operations
}

__targetEntry__ void aos(double *out, const double *x, int n) {
  __targetTLPNoStride__(int i, n) out[i] = 2 * x[2 * i] * x[2 * i + 1] + 1;
//^ R0401 runs 4 sites at a time
//                                             ^ R0403 16 bytes apart
}

__targetEntry__ void talks_on_request(double *x, int is_verbose, int n) {
  __targetTLPNoStride__(int i, n) {
//^ R0401 runs 4 sites at a time
    x[i] += elsewhere(i, x);
//          ^ R0405 unless the callee has a form for vectors
    if (is_verbose) printf("%g\n", x[i]);
//                  ^ R0410 a launch that comes here runs plain code, because of the call of `printf`
  }
}

__targetEntry__ void races(double *sum, const double *x, int n) {
  __targetTLPNoStride__(int i, n) sum[0] += x[i];
//^ R0402 this store, which other sites may read
}

__targetEntry__ void watched(volatile double *x, int n) {
  __targetTLPNoStride__(int i, n) x[i] = 1;
//^ R0402 a volatile or atomic value
}

__target__ double for_other_files(int site, const double *x) { return x[site] * x[site + 1]; }
//                ^ R0401 if this counts the sites

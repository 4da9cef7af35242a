// flags: --info
// only: x86_64
#include <math.h>

#include "targetDP.h"

typedef struct {
  double rho, u[3];
} site_t;

__target__ static double speed(const site_t *site) {
  return sqrt(site->u[0] * site->u[0] +
//            ^ R0403 32 bytes apart
              site->u[1] * site->u[1]);
}

__targetEntry__ void in_a_helper(double *out, const site_t *sites, int n) {
  __targetTLPNoStride__(int i, n) out[i] = speed(&sites[i]);
//^ R0401 runs 4 sites at a time
}

__targetEntry__ void too_little_work(site_t *out, const site_t *in, int n) {
  __targetTLPNoStride__(int i, n)
//^ R0402 because of its AoS layout
    out[i] =
//  ^ R0403 32 bytes apart
        in[i];
//      ^ R0403 32 bytes apart
}

__targetEntry__ void one_of_three_lines(double *out, const double *a, const double *b, const int *next, int n) {
  __targetTLPNoStride__(int i, n)
//^ R0401 runs 4 sites at a time
    out[i] = exp(a[i]) +
             b[next[i]] +
//           ^ R0404 is a gather
             a[i + 1];
}

__targetEntry__ void scatters(double *out, const double *in, const int *place, int n) {
  __targetTLPNoStride__(int i, n) out[place[i]] = exp(in[i]);
//^ R0401 runs 4 sites at a time
//                                ^ R0404 is a scatter
}

__targetEntry__ void transposes(double *out, const double *in, int rows, int columns) {
  __targetTLPNoStride__(int i, rows * columns) out[i] = in[i % columns * rows + i / columns];
//^ R0401 runs 4 sites at a time
//                                                      ^ R0403 a stride apart
}

__targetEntry__ void reverses(double *out, const double *in, int n) {
  __targetTLPNoStride__(int i, n) out[i] = exp(in[n - 1 - i]);
//^ R0401 runs 4 sites at a time
//                                             ^ R0403 go backwards
}

__targetEntry__ void butterflies(double *out, const double *in, int bit, int n) {
  __targetTLPNoStride__(int i, n) out[i] = exp(in[i ^ bit]);
//^ R0401 runs 4 sites at a time
//                                             ^ R0404 does not step evenly
}

__targetEntry__ void chooses(double *out, const double *in, const int *kind, int n) {
  __targetTLPNoStride__(int i, n) {
//^ R0401 runs 4 sites at a time
    double options[3] = {in[i], 2 * in[i], exp(in[i])};
    out[i] = options[kind[i]];
//           ^ R0404 private array
  }
}

__targetEntry__ void sparse_rows(double *y, const double *value, const int *start, const int *column, const double *x, int n) {
  __targetTLPNoStride__(int i, n) {
//^ R0402 because of a loop of gathers whose length differs from site to site
    double sum = 0;
    for (int k = start[i]; k < start[i + 1]; k++) sum += value[k] * x[column[k]];
    y[i] = sum;
  }
}

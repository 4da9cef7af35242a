#include "site-helpers.h"

int loud_calls;

__target__ double laplacian(int site, const double *x, int stride) {
  return x[site - stride] + x[site + stride] - 2 * x[site];
}

/* Each store changes the next load, if the arrays are the same. */
__target__ void square_twice(double out[2], const double in[2]) {
  out[0] = in[1] * in[1];
  out[1] = in[0] + in[1];
  out[0] += in[1];
}

__target__ void multiply(complex_t *out, const complex_t *a, const complex_t *b) {
  out->re = a->re * b->re - a->im * b->im;
  out->im = a->re * b->im + a->im * b->re;
}

__target__ signed char sign_of(float x, _Bool flips) { return (x < 0) != flips ? -1 : 1; }

__target__ void put(double *x, long site, double value, int is_loud) {
  if (is_loud) {
    volatile int one = 1;
    targetAtomicAdd(&loud_calls, one);
  }
  x[site] = value;
}

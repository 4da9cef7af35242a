#include "targetDP.h"

typedef struct { double re, im; } complex_t;

__target__ double laplacian(int site, const double *x, int stride);
__target__ void square_twice(double out[2], const double in[2]);
__target__ void multiply(complex_t *out, const complex_t *a, const complex_t *b);
__target__ signed char sign_of(float x, _Bool flips);
__target__ void put(double *x, long site, double value, int is_loud);
extern int loud_calls;

/* What each contender defines. A function returns when its work is done. */
#ifndef KERNELS_H
#define KERNELS_H
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The build chooses float or double. */
typedef REAL real;

enum { WINDOW = 4 };

/* One step on an n by n grid. It gives the largest change. */
real jacobi(real *grid, real *next, int n);

/* x = M v, where diagonal d of M lies offset[d] from the main one. */
void sparse_product(real *x, const real *matrix, const int *offset, const real *v, int rows, int diagonals);

/* `least` is n by n, and `cell` is WINDOW - 1 larger in each direction. */
void window_minimum(real *least, const real *cell, int n);

/* c = a b, for n by n matrices. */
void multiply(real *c, const real *a, const real *b, int n);

/* Copies an array to the device, where it stays, and gives what the functions above take for it. */
void *place(void *host, size_t bytes);
void fetch(void *host, const void *placed, size_t bytes);

#ifdef __cplusplus
}
#endif
#endif

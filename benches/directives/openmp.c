/* The loops of directives.c, with OpenMP's pragmas placed by hand. */
#include "kernels.h"

real jacobi(real *restrict grid, real *restrict next, int n) {
  real change = 0;
#pragma omp parallel for reduction(max : change)
  for (int i = 1; i < n - 1; i++)
#pragma omp simd reduction(max : change)
    for (int j = 1; j < n - 1; j++) {
      next[i * n + j] =
          0.25f * (grid[(i - 1) * n + j] + grid[(i + 1) * n + j] + grid[i * n + j - 1] + grid[i * n + j + 1]);
      real step = next[i * n + j] - grid[i * n + j];
      if (step < 0) step = -step;
      if (step > change) change = step;
    }
#pragma omp parallel for
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++) grid[i * n + j] = next[i * n + j];
  return change;
}

void sparse_product(real *restrict x, const real *matrix, const int *offset, const real *v, int rows, int diagonals) {
#pragma omp parallel for
  for (int i = 0; i < rows; i++) {
    real sum = 0;
    for (int d = 0; d < diagonals; d++) {
      const int j = i + offset[d];
      if (j >= 0 && j < rows) sum += matrix[d * rows + i] * v[j];
    }
    x[i] = sum;
  }
}

void window_minimum(real *restrict least, const real *cell, int n) {
  const int width = n + WINDOW - 1;
#pragma omp parallel for
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      real value = cell[i * width + j];
      for (int down = 0; down < WINDOW; down++)
        for (int across = 0; across < WINDOW; across++)
          if (cell[(i + down) * width + j + across] < value) value = cell[(i + down) * width + j + across];
      least[i * n + j] = value;
    }
}

void multiply(real *restrict c, const real *a, const real *b, int n) {
#pragma omp parallel for
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      real sum = 0;
      for (int k = 0; k < n; k++) sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
}

/* A sparse matrix, stored by diagonals, times a vector, with OpenACC's `parallel loop`. Here the programmer says
 * that the loop is parallel, and what data it needs.
 *
 *   targetdp-cc -Minfo --run examples/sparse-product.c
 */
#include <stdio.h>
#include <stdlib.h>

enum { WIDTH = 101, ROWS = WIDTH * WIDTH, DIAGONALS = 5 };

/* Diagonal d lies offset[d] to the right of the main one. Its entry in row i is matrix[d * rows + i]. */
static void multiply(double *product, const double *matrix, const int *offset, const double *vector, int rows,
                     int diagonals) {
  /* An OpenACC section is [first:length]. */
#pragma acc parallel loop copyin(matrix[0:diagonals * rows], offset[0:diagonals], vector[0:rows]) \
    copyout(product[0:rows])
  for (int i = 0; i < rows; i++) {
    double sum = 0;
    for (int d = 0; d < diagonals; d++) {
      const int column = i + offset[d];
      if (column >= 0 && column < rows) sum += matrix[d * rows + i] * vector[column];
    }
    product[i] = sum;
  }
}

/* It is zero just outside the grid on every side. */
static double arch(int position) {
  return (position + 1) * (WIDTH - position);
}

int main(void) {
  const int offset[DIAGONALS] = {-WIDTH, -1, 0, 1, WIDTH};
  double *matrix = malloc(DIAGONALS * ROWS * sizeof *matrix);
  double *vector = malloc(ROWS * sizeof *vector), *product = malloc(ROWS * sizeof *product);
  if (!matrix || !vector || !product) return 1;

  /* The five-point Laplacian of a square grid. The ends of a grid line have no neighbour beyond them. */
  for (int i = 0; i < ROWS; i++) {
    const int x = i % WIDTH, y = i / WIDTH;
    const double entries[DIAGONALS] = {1, x > 0, -4, x < WIDTH - 1, 1};
    for (int d = 0; d < DIAGONALS; d++) matrix[d * ROWS + i] = entries[d];
    vector[i] = arch(x) * arch(y);
  }

  multiply(product, matrix, offset, vector, ROWS, DIAGONALS);

  /* The second difference of an arch is -2 everywhere. */
  int wrong = 0;
  for (int i = 0; i < ROWS; i++) wrong += product[i] != -2 * (arch(i % WIDTH) + arch(i / WIDTH));
  free(matrix), free(vector), free(product);
  printf("%d of %d rows are wrong: %s\n", wrong, ROWS, wrong ? "failed" : "ok");
  return wrong != 0;
}

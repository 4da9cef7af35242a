/* A matrix product in the PGI Accelerator dialect. One directive marks the region, and the translator finds the
 * parallel loops, the order to run them in, and the data to move.
 *
 *   targetdp-cc -Minfo --run examples/matrix-multiply.c
 */
#include <stdio.h>

enum { ROWS = 70, INNER = 45, COLUMNS = 83 };

static float a[ROWS][INNER], b[INNER][COLUMNS], c[ROWS][COLUMNS];

static void multiply(void) {
#pragma acc region
  {
    for (int i = 0; i < ROWS; i++)
      for (int j = 0; j < COLUMNS; j++) {
        float sum = 0;
        for (int k = 0; k < INNER; k++) sum += a[i][k] * b[k][j];
        c[i][j] = sum;
      }
  }
}

int main(void) {
  for (int k = 0; k < INNER; k++) {
    for (int i = 0; i < ROWS; i++) a[i][k] = i + k;
    for (int j = 0; j < COLUMNS; j++) b[k][j] = k - j;
  }

  multiply();

  /* The sum of (i + k)(k - j) over k has a closed form, and floats hold whole numbers of this size exactly. */
  const int sum_of_k = INNER * (INNER - 1) / 2, sum_of_squares = sum_of_k * (2 * INNER - 1) / 3;
  for (int i = 0; i < ROWS; i++)
    for (int j = 0; j < COLUMNS; j++) {
      const int expected = sum_of_squares + (i - j) * sum_of_k - i * j * INNER;
      if (c[i][j] != expected) {
        printf("c[%d][%d] is %g, not %d\n", i, j, c[i][j], expected);
        return 1;
      }
    }
  printf("multiplied %d x %d by %d x %d: ok\n", ROWS, INNER, INNER, COLUMNS);
  return 0;
}

/* Solves Laplace's equation by Jacobi's method, with OpenACC's `kernels`. The translator proves the loops
 * independent, and finds the reduction. A data region keeps the grids on the device from one step to the next.
 *
 *   targetdp-cc -Minfo --run examples/jacobi.c -lm
 *   targetdp-cc -ta=multicore,time --run examples/jacobi.c -lm
 */
#include <math.h>
#include <stdio.h>

enum { ROWS = 14, COLUMNS = 45, MOST_STEPS = 2000 };

/* Each point of this saddle is the mean of its four neighbours, so it is the exact solution. */
static double saddle(int i, int j) {
  return (double)(i * i - j * j) / (COLUMNS * COLUMNS);
}

/* The edges of `grid` stay as they are. Gives the number of steps taken. */
static int relax(int rows, int columns, double grid[rows][columns], double next[rows][columns], double tolerance) {
  int steps = 0;
  double change;
#pragma acc data copy(grid[0:rows][0:columns]) create(next[0:rows][0:columns])
  do {
    change = 0;
#pragma acc kernels
    {
      for (int i = 1; i < rows - 1; i++)
        for (int j = 1; j < columns - 1; j++) {
          next[i][j] = 0.25 * (grid[i - 1][j] + grid[i + 1][j] + grid[i][j - 1] + grid[i][j + 1]);
          change = fmax(change, fabs(next[i][j] - grid[i][j]));
        }
      for (int i = 1; i < rows - 1; i++)
        for (int j = 1; j < columns - 1; j++) grid[i][j] = next[i][j];
    }
    steps++;
  } while (change > tolerance && steps < MOST_STEPS);
  return steps;
}

int main(void) {
  static double grid[ROWS][COLUMNS], next[ROWS][COLUMNS];
  for (int i = 0; i < ROWS; i++)
    for (int j = 0; j < COLUMNS; j++)
      if (i == 0 || i == ROWS - 1 || j == 0 || j == COLUMNS - 1) grid[i][j] = saddle(i, j);

  const int steps = relax(ROWS, COLUMNS, grid, next, 1e-5);

  double error = 0;
  for (int i = 0; i < ROWS; i++)
    for (int j = 0; j < COLUMNS; j++) error = fmax(error, fabs(grid[i][j] - saddle(i, j)));
  const int is_solved = steps < MOST_STEPS && error < 1e-3;
  printf("after %d steps the largest error is %.1e: %s\n", steps, error, is_solved ? "ok" : "failed");
  return !is_solved;
}

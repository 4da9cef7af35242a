/* Nests whose best parallel loop is not the outermost, and nests whose loops must keep their order. */
#include "parts/checks.h"

enum { ROWS = 41, COLUMNS = 53 };
static unsigned got[ROWS][COLUMNS], want[ROWS][COLUMNS], b[ROWS][COLUMNS];

#define COMPARE(...) \
  do { \
    EACH(i, ROWS) EACH(j, COLUMNS) got[i][j] = want[i][j] = sample(i * COLUMNS + j); \
    { \
      unsigned(*a)[COLUMNS] = got; \
      _Pragma("acc kernels copy(a[0:ROWS])") __VA_ARGS__; \
    } \
    unsigned(*a)[COLUMNS] = want; \
    __VA_ARGS__; \
    CHECK_SAME(got, want); \
  } while (0)

#define DOWN for (int i = 1; i < rows - 1; i++)
#define ACROSS for (int j = 1; j < columns - 1; j++)

static void nests(int rows, int columns) {
  /* The inner loop strides over memory. */
  COMPARE(ACROSS DOWN a[i][j] += b[i][j]);
  /* One of the loops carries a dependence. */
  COMPARE(DOWN ACROSS a[i][j] += 3 * a[i - 1][j]);
  COMPARE(ACROSS DOWN a[i][j] += 3 * a[i - 1][j]);
  COMPARE(ACROSS DOWN a[i][j] += 3 * a[i][j - 1]);
  /* Exchanging these loops would read values too early. */
  COMPARE(DOWN ACROSS a[i][j] += 3 * a[i - 1][j + 1]);
  COMPARE(ACROSS DOWN a[i][j] += 3 * a[i + 1][j - 1]);
  /* Both loops carry one. */
  COMPARE(DOWN ACROSS a[i][j] = a[i - 1][j] + 3 * a[i][j - 1]);
  /* Sums down the columns, and bounds that depend on the outer loop. */
  COMPARE(DOWN ACROSS a[0][j] = 3 * a[0][j] + b[i][j]);
  COMPARE(DOWN for (int j = 0; j < i; j++) a[j][i] += a[i][j]);
}

int main(void) {
  EACH(i, ROWS) EACH(j, COLUMNS) b[i][j] = sample(i + 5 * j);
  nests(ROWS, COLUMNS);
  nests(3, 4);
  nests(ROWS, 0);
  return PASS();
}

// flags: -Wno-pointer-arith
/* Parameters and pointers whose types have a length that is known only at run time. */
#include "../expect.h"

__target__ static double corner(int rows, int columns, double matrix[rows][columns]) {
  columns = 1; /* The type keeps the length that it had. */
  return matrix[rows - 1][sizeof *matrix / sizeof **matrix - columns];
}

__targetEntry__ void number(int nx, int ny, int nz, double field[nx][ny][nz]) {
  __targetTLP__(int base, nx * ny * nz) __targetILP__(int v) {
    const int site = base + v, x = site / (ny * nz), y = site / nz % ny, z = site % nz;
    field[x][y][z] = 100 * x + 10 * y + z;
  }
}

CASE(pointers_to_rows) {
  int width = 3 * one;
  double storage[12] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
  double (*rows)[width] = (double (*)[width])storage;
  typedef double row_t[width + 1];
  width = 100;
  EACH_SITE {
    row_t *wider = (row_t *)storage, *cursor = wider;
    EXPECT(rows[2][1] == 7 && sizeof *rows == 24 && wider[2][1] == 9 && sizeof(row_t) == 32 && width == 100);
    cursor++, cursor += 1;
    EXPECT(**cursor == 8 && cursor - wider == 2 && (*(cursor - 1))[1] == 5 && &rows[3] - rows == 3);
    EXPECT(corner(2, 3, rows) == 5 && sizeof(int[site + 1][2]) == 8u * (site + 1));
    int length = 2;
    double (*once)[length++] = (void *)storage;
    EXPECT(once[1][0] == 2 && once[2][0] == 4 && length == 3);
  }
}

int main(void) {
  double (*field)[3][5];
  RUN(pointers_to_rows);
  targetMallocUnified((void **)&field, 2 * sizeof *field);
  number __targetLaunch__(30)(2, 3, 5, field);
  targetSynchronize();
  for (int i = 0; i < 30; i++) CHECK(field[i / 15][i / 5 % 3][i % 5] == i / 15 * 100 + i / 5 % 3 * 10 + i % 5);
  return PASS();
}

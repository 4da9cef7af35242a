/* Sections of each kind of object. */
#include "parts/checks.h"

enum { N = 40, ROWS = 6, COLUMNS = 9 };

typedef struct {
  int count;
  double fixed[N], *values;
} Field;

static void arrays_and_pointers(int first, int length) {
  int a[N] = {0}, b[N] = {0}, c[N] = {0}, *p = calloc(N, sizeof *p), *middle = p + 20;
#pragma acc parallel loop copy(a[first:length], b[:first + length], c[first:], p[first:length])
  for (int i = first; i < first + length; i++) a[i] = b[i] = c[i] = p[i] = i;
  EACH(i, N) {
    int want = i >= first && i < first + length ? i : 0;
    CHECK(a[i] == want && b[i] == want && c[i] == want && p[i] == want);
  }
#pragma acc parallel loop copyout(middle[-3:6])
  for (int i = -3; i < 3; i++) middle[i] = i;
  CHECK(p[17] == -3 && p[22] == 2 && p[23] == 0);
  free(p);
}

static void whole_rows(void) {
  int a[ROWS][COLUMNS] = {{0}}, (*rows)[COLUMNS] = a;
#pragma acc parallel loop copy(a[1:2][0:COLUMNS])
  for (int i = 1; i < 3; i++) EACH(j, COLUMNS) a[i][j] += 1;
#pragma acc parallel loop copy(rows[2:3][:])
  for (int i = 2; i < 5; i++) EACH(j, COLUMNS) rows[i][j] += 2;
#pragma omp target teams distribute map(tofrom: a[5][2:4])
  for (int j = 2; j < 6; j++) a[5][j] += 4;
  EACH(i, ROWS) EACH(j, COLUMNS)
    CHECK(a[i][j] == (i == 1 || i == 2) + 2 * (i >= 2 && i < 5) + 4 * (i == 5 && j >= 2 && j < 6));
}

static void rows_behind_pointers(int rows, int columns) {
  float **a = malloc(rows * sizeof *a), *before[ROWS];
  EACH(i, rows) before[i] = a[i] = calloc(columns, sizeof **a);
#pragma acc data copy(a[0:rows][0:columns])
  {
    a[2][1] = 50;
#pragma acc update device(a[2:1][1:1])
#pragma acc parallel loop collapse(2)
    for (int i = 0; i < rows; i++)
      for (int j = 0; j < columns; j++) a[i][j] += i * columns + j;
  }
  CHECK_EACH(i, rows, a[i] == before[i]);
  EACH(i, rows) CHECK_EACH(j, columns, a[i][j] == i * columns + j + 50 * (i == 2 && j == 1));
  EACH(i, rows) free(a[i]);
  free(a);
}

static void members(void) {
  double values[N] = {0};
  Field field = {N, {0}, values}, *p = &field;
#pragma acc parallel loop copy(field, field.values[0:field.count])
  for (int i = 0; i < field.count; i++) field.values[i] = field.fixed[i] = i;
#pragma acc parallel loop copyin(p[0:1]) copy(p->values[5:10])
  for (int i = 5; i < 15; i++) p->values[i] += p->fixed[i];
#pragma omp target teams distribute parallel for map(tofrom: field.fixed[0:4])
  for (int i = 0; i < 4; i++) field.fixed[i] = -1;
  CHECK(field.values == values);
  CHECK_EACH(i, N, values[i] == (i >= 5 && i < 15 ? 2 * i : i) && field.fixed[i] == (i < 4 ? -1 : i));
}

/* With no section, a parameter stands for its declared extents. */
static void parameters(int rows, int columns, double a[rows][columns], const double weights[COLUMNS]) {
#pragma acc parallel loop copy(a) copyin(weights)
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++) a[i][j] *= weights[j];
}

static void variable_lengths(int rows, int columns) {
  double a[rows][columns], weights[COLUMNS];
  int length = columns;
  EACH(j, COLUMNS) weights[j] = sample(j);
  columns = 1; /* The array keeps the lengths that it was made with. */
#pragma acc kernels copyout(a)
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < length; j++) a[i][j] = i + j + sizeof a[0] / sizeof(double) * columns;
  parameters(rows, length, a, weights);
  EACH(i, rows) CHECK_EACH(j, length, a[i][j] == (i + j + length) * sample(j));
}

static void empty(int *nothing, int n) {
#pragma acc parallel loop copy(nothing[0:n])
  for (int i = 0; i < n; i++) nothing[i] = 1;
}

int main(void) {
  arrays_and_pointers(3, 11);
  whole_rows();
  rows_behind_pointers(ROWS, COLUMNS);
  members();
  variable_lengths(5, 7);
  empty(NULL, 0);
  return PASS();
}

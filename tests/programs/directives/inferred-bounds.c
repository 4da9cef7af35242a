/* With no data clause, a region moves what its subscripts reach. Pages that fault show if it moves more. */
#include <sys/mman.h>
#include <unistd.h>

#include "parts/checks.h"

/* A page of numbers, between two that cannot be touched. */
static int *fenced(int n) {
  size_t page = n * sizeof(int);
  char *start = mmap(NULL, 3 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  CHECK(start != MAP_FAILED && mprotect(start + page, page, PROT_READ | PROT_WRITE) == 0);
  int *numbers = (int *)(start + page);
  EACH(i, n) numbers[i] = sample(i);
  return numbers;
}

static void neighbours(int *restrict a, const int *restrict b, int n) {
#pragma acc kernels
  for (int i = 1; i < n - 1; i++) a[i] = b[i - 1] + b[i + 1];
}

static void guarded(int *restrict a, const int *restrict b, int n) {
#pragma acc kernels
  for (int i = 0; i < n; i++) {
    a[i] = i > 0 ? b[i - 1] : 0;
    if (i + 2 < n) a[i] += b[i + 2];
  }
}

/* What lies between the written elements must survive. */
static void with_gaps(int *a, int n) {
#pragma acc kernels
  for (int i = n - 1; i >= 0; i -= 3) a[i] = 100;
}

static void sometimes(int *restrict a, const int *restrict b, int n) {
#pragma acc region
  for (int i = 0; i < n; i++)
    if (b[i] > 0) a[n - 1 - i] = 100;
}

static void triangle(int *a, int side) {
#pragma acc parallel loop
  for (int i = 0; i < side; i++)
    for (int j = 0; j <= i; j++) a[i * side + j] = 100;
}

static void rows(int *a, int count, int length, int stride) {
#pragma acc kernels
  for (int i = 0; i < count; i++)
    for (int j = 0; j < length; j++) a[i * stride + j] = 100;
}

static void add_row(int *restrict a, const int *restrict row, unsigned count, int length) {
#pragma acc kernels
  for (unsigned i = count; i != 0; i--)
    for (int j = 0; j < length; j++) a[i - 1] += row[j];
}

static void gather(int *a, const int *b, int n) {
#pragma acc data copy(a[0:n]) copyin(b[0:n])
#pragma acc kernels
  for (int i = 0; i < n; i++) a[i] = b[b[i]];
}

/* The inner loop is the parallel one, and the rows are tested for overlap. */
static void every_third_row(int **a, int *restrict least, int n) {
#pragma acc kernels
  for (int i = 1; i < n; i += 3)
    for (int j = 0; j < 92; j++) {
      a[i][j] += j;
      least[j] = least[j] / 2 + a[i][j];
    }
}

int main(void) {
  int n = sysconf(_SC_PAGESIZE) / sizeof(int), side = 32, *a, *b = fenced(n);
  neighbours(a = fenced(n), b, n);
  CHECK_EACH(i, n, a[i] == (i == 0 || i == n - 1 ? sample(i) : b[i - 1] + b[i + 1]));
  neighbours(NULL, NULL, 2);
  guarded(a = fenced(n), b, n);
  CHECK_EACH(i, n, a[i] == (i > 0 ? b[i - 1] : 0) + (i + 2 < n ? b[i + 2] : 0));
  with_gaps(a = fenced(n), n);
  CHECK_EACH(i, n, a[i] == ((n - 1 - i) % 3 ? sample(i) : 100));
  sometimes(a = fenced(n), b, n);
  CHECK_EACH(i, n, a[i] == (b[n - 1 - i] > 0 ? 100 : sample(i)));
  triangle(a = fenced(n) + n - side * side, side);
  CHECK_EACH(i, side * side, a[i] == (i % side <= i / side ? 100 : sample(n - side * side + i)));
  rows(a = fenced(n), 3, 4, 10);
  CHECK_EACH(i, n, a[i] == (i < 30 && i % 10 < 4 ? 100 : sample(i)));
  a = fenced(n);
  /* Bounds are inferred for strides that are not negative. */
#pragma acc data copy(a[0:24])
  rows(a + 20, 3, 4, -10);
  CHECK_EACH(i, n, a[i] == (i < 30 && i % 10 < 4 ? 100 : sample(i)));
  rows(NULL, 0, 4, 1);
  rows(NULL, 3, 0, 10);
  add_row(a = fenced(n), b, 2, 1);
  add_row(a, b + n, 0, 8);
  gather(a, b, 0);
  CHECK_EACH(i, n, a[i] == sample(i) + (i < 2 ? b[0] : 0));
  int **last_row = (int **)(fenced(n) + n) - 1;
  *last_row = fenced(n);
  every_third_row(last_row, a = fenced(n), 1);
  CHECK_EACH(i, n, a[i] == sample(i));
  return PASS();
}

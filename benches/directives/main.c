/* Usage: program KERNEL SIZE SECONDS
 * Prints a checksum of the kernel's first result. Unless SECONDS is 0, it then calls the kernel for about that long,
 * and prints its speed in GB/s or, for the multiply, GFLOP/s. The inputs are small whole numbers, so every
 * contender's checksum is the same to the last bit. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "kernels.h"

enum { DIAGONALS = 7 };

/* A first call that takes this long is not repeated, since warming up is a small part of it. */
enum { LONG_CALL_SECONDS = 2 };

typedef struct {
  real *host, *placed;
  size_t count;
} array;

static int n;
static array result, first, second;
static const int *offsets;
static double change;

static array make_array(size_t count) {
  static unsigned state = 1;
  array a = {malloc(count * sizeof(real)), NULL, count};
  if (!a.host) perror("malloc"), exit(1);
  for (size_t i = 0; i < count; i++) {
    state = state * 1664525 + 1013904223;
    a.host[i] = 1 + (state >> 16) % 50;
  }
  a.placed = place(a.host, count * sizeof(real));
  return a;
}

/* Each of these makes a kernel's arrays, and gives the bytes or operations of one call. A byte counts once
 * for each nest that reads or writes it. */

static double prepare_jacobi(void) {
  result = make_array((size_t)n * n);
  first = make_array(result.count);
  return 4.0 * result.count * sizeof(real);
}

static double prepare_sparse(void) {
  static int offset[DIAGONALS] = {-10000, -100, -1, 0, 1, 100, 10000};
  result = make_array(n);
  first = make_array((size_t)DIAGONALS * n);
  second = make_array(n);
  offsets = place(offset, sizeof offset);
  return (DIAGONALS + 2.0) * n * sizeof(real);
}

static double prepare_window(void) {
  result = make_array((size_t)n * n);
  first = make_array((size_t)(n + WINDOW - 1) * (n + WINDOW - 1));
  return (double)(result.count + first.count) * sizeof(real);
}

static double prepare_multiply(void) {
  result = make_array((size_t)n * n);
  first = make_array(result.count);
  second = make_array(result.count);
  return 2.0 * n * n * n;
}

static void call_jacobi(void) {
  change = jacobi(result.placed, first.placed, n);
}

static void call_sparse(void) {
  sparse_product(result.placed, first.placed, offsets, second.placed, n, DIAGONALS);
}

static void call_window(void) {
  window_minimum(result.placed, first.placed, n);
}

static void call_multiply(void) {
  multiply(result.placed, first.placed, second.placed, n);
}

static const struct {
  const char *name;
  double (*prepare)(void);
  void (*call)(void);
} kernels[] = {
    {"jacobi", prepare_jacobi, call_jacobi},
    {"sparse", prepare_sparse, call_sparse},
    {"window", prepare_window, call_window},
    {"multiply", prepare_multiply, call_multiply},
};

static unsigned long long checksum(void) {
  fetch(result.host, result.placed, result.count * sizeof(real));
  unsigned long long sum = (unsigned long long)(4 * change);
  for (size_t i = 0; i < result.count; i++) sum = 31 * sum + (unsigned long long)(4 * result.host[i]);
  return sum;
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + 1e-9 * time.tv_nsec;
}

/* The fastest call counts, since other work on the machine can only slow one down. */
static double shortest_call(void (*call)(void), double seconds) {
  const double end = now() + seconds;
  double shortest = INFINITY;
  do {
    const double start = now();
    call();
    shortest = fmin(shortest, now() - start);
  } while (now() < end);
  return shortest;
}

int main(int argc, char **argv) {
  for (size_t k = 0; argc == 4 && k < sizeof kernels / sizeof *kernels; k++) {
    if (strcmp(argv[1], kernels[k].name) != 0) continue;
    n = atoi(argv[2]);
    const double seconds = atof(argv[3]), amount = kernels[k].prepare();
    double taken = shortest_call(kernels[k].call, 0);
    printf("%llu", checksum());
    if (seconds > 0 && taken < LONG_CALL_SECONDS) taken = shortest_call(kernels[k].call, seconds);
    if (seconds > 0) printf(" %g", 1e-9 * amount / taken);
    return puts("") < 0;
  }
  fprintf(stderr, "usage: %s jacobi|sparse|window|multiply SIZE SECONDS\n", argv[0]);
  return 2;
}

/* Usage: program MEGABYTES     checks and times each kernel, on a lattice of about that footprint
 *        program --check       only checks, on a tiny lattice
 * The bytes counted are those of each input read once and each output written once, at the sites that a
 * kernel updates. The exit status says whether the results agree. It says nothing of speed. */
#include <math.h>
#include <time.h>

#include "../lattice/kernels.h"
#include "targetDP.h"
#include "twins.h"

enum { ROUNDS = 7, TINY_EDGE = 7 };

static const int block_sizes[] = {128, 256, 512};
enum { BLOCK_SIZES = sizeof block_sizes / sizeof *block_sizes };

typedef void step_function(void *out, const void *in);

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + 1e-9 * time.tv_nsec;
}

static double *host_array(size_t count) {
  double *array = malloc(count * sizeof *array);
  if (!array) perror("malloc"), exit(2);
  return array;
}

static void *filled(size_t count, unsigned seed) {
  double *host = host_array(count);
  void *target;
  for (size_t i = 0; i < count; i++) host[i] = 1.0 + ((unsigned)i * 2654435761u + seed) / 4294967296.0;
  targetMalloc(&target, count * sizeof *host);
  copyToTarget(target, host, count * sizeof *host);
  free(host);
  return target;
}

/* The twins round differently. */
static int agree(const char *name, const void *ours, const void *twins_result, size_t count) {
  double *a = host_array(count), *b = host_array(count);
  size_t i = 0;
  copyFromTarget(a, ours, count * sizeof *a);
  copyFromTarget(b, twins_result, count * sizeof *b);
  while (i < count && fabs(a[i] - b[i]) <= 1e-12 * (1 + fabs(b[i]))) i++;
  if (i < count) printf("%-10s element %zu is %.17g, but %.17g in the twin\n", name, i, a[i], b[i]);
  free(a);
  free(b);
  return i == count;
}

/* Launches are queued, so the gaps between them do not count. */
static double seconds_per_step(step_function *step, void *out, const void *in) {
  enum { STEPS = 40 };
  step(out, in);
  targetSynchronize();
  const double start = now();
  for (int i = 0; i < STEPS; i++) step(out, in);
  targetSynchronize();
  return (now() - start) / STEPS;
}

static int ascending(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double samples[ROUNDS]) {
  qsort(samples, ROUNDS, sizeof *samples, ascending);
  return samples[ROUNDS / 2];
}

/* The rivals take turns on the same arrays, so that a drifting clock rate favours neither. The twin gets
 * its best block size. */
static void race(step_function *first, step_function *twin, void *out, const void *in, double seconds[2]) {
  double samples[1 + BLOCK_SIZES][ROUNDS];
  for (int round = 0; round < ROUNDS; round++) {
    samples[0][round] = seconds_per_step(first, out, in);
    for (int size = 0; size < BLOCK_SIZES; size++) {
      twin_block_size = block_sizes[size];
      samples[1 + size][round] = seconds_per_step(twin, out, in);
    }
  }
  seconds[0] = median(samples[0]);
  seconds[1] = INFINITY;
  for (int size = 0; size < BLOCK_SIZES; size++) seconds[1] = fmin(seconds[1], median(samples[1 + size]));
}

static size_t copied_bytes;

static void step_runtime_copy(void *out, const void *in) {
  copy_by_runtime(out, in, copied_bytes);
}

static void step_kernel_copy(void *out, const void *in) {
  copy_by_kernel(out, in, copied_bytes);
}

/* Bytes read and written in a second, by the faster of two copies. */
static double copy_bandwidth(int megabytes) {
  const size_t count = (size_t)megabytes * 1000000 / 2 / sizeof(double);
  void *in = filled(count, 1), *out = filled(count, 2);
  double seconds[2];
  copied_bytes = count * sizeof(double);
  race(step_runtime_copy, step_kernel_copy, out, in, seconds);
  targetFree(in);
  targetFree(out);
  return 2.0 * copied_bytes / fmin(seconds[0], seconds[1]);
}

/* An odd multiple of 4, so that fields are aligned and no stride is a power of 2. */
static int edge_for(const kernel_t *kernel, int megabytes) {
  const double sites = 1e6 * megabytes / ((kernel->fields_in + kernel->fields_out) * sizeof(double));
  return 8 * (int)(cbrt(sites) / 8) + 4;
}

static double bytes_moved(const kernel_t *kernel, int edge) {
  const int skips_halo = strcmp(kernel->name, "gradient") == 0 || strcmp(kernel->name, "propagate") == 0;
  const int fields = (kernel->fields_in ? kernel->fields_in : kernel->fields_out) + kernel->fields_out;
  return pow(edge - 2 * skips_halo, 3) * fields * sizeof(double);
}

/* Times the kernel unless `bandwidth` is zero. Returns whether it agrees with its twin. */
static int compare(const kernel_t *kernel, const twin_t *twin, int edge, double bandwidth) {
  const size_t sites = (size_t)edge * edge * edge, outputs = sites * kernel->fields_out;
  void *in = filled(sites * (kernel->fields_in ? kernel->fields_in : 1), 1u << 30);
  void *out = filled(outputs, 7), *twin_out = filled(outputs, 7);
  kernels_init(edge);
  twins_init(edge);
  kernel->step(out, in);
  twin->step(twin_out, in);
  const int is_right = agree(kernel->name, out, twin_out, outputs);
  if (is_right && bandwidth > 0) {
    const double bytes = bytes_moved(kernel, edge);
    double seconds[2];
    race(kernel->step, twin->step, out, in, seconds);
    printf("%-10s %5d %9.0f %9.0f %8.3f %8.3f\n", kernel->name, edge, 1e-9 * bytes / seconds[0],
           1e-9 * bytes / seconds[1], seconds[1] / seconds[0], bytes / seconds[0] / bandwidth);
  } else if (is_right) {
    printf("%-10s agrees with its twin\n", kernel->name);
  }
  targetFree(in);
  targetFree(out);
  targetFree(twin_out);
  return is_right;
}

int main(int argc, char **argv) {
  const int is_timed = argc != 2 || strcmp(argv[1], "--check") != 0;
  const int megabytes = argc == 2 ? atoi(argv[1]) : 0;
  /* Above this, an index would not fit an int. */
  if (is_timed && (megabytes < 1 || megabytes > 8000)) {
    fprintf(stderr, "usage: %s MEGABYTES|--check, with MEGABYTES from 1 to 8000\n", argv[0]);
    return 2;
  }

  const double bandwidth = is_timed ? copy_bandwidth(megabytes) : 0;
  printf("VVL %d on ", VVL);
  print_device_name();
  puts("");
  if (is_timed) {
    printf("copy bandwidth: %.4g GB/s\n", 1e-9 * bandwidth);
    printf("%-10s %5s %9s %9s %8s %8s\n", "kernel", "edge", "GB/s", "twin GB/s", "of twin", "of copy");
  }
  int failures = 0;
  for (int k = 0; kernels[k].name; k++) {
    if (!twins[k].name || strcmp(kernels[k].name, twins[k].name) != 0) {
      fprintf(stderr, "the kernel %s has no twin\n", kernels[k].name);
      return 2;
    }
    failures += !compare(&kernels[k], &twins[k], is_timed ? edge_for(&kernels[k], megabytes) : TINY_EDGE, bandwidth);
  }
  return failures > 0;
}

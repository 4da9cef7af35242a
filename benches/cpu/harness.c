/* Times one kernel of the table that it is linked with.
 *
 *   harness                        prints each kernel's name, element size, and input and output fields
 *   harness KERNEL EDGE SECONDS    prints the checksum of one step, and then the seconds that a step takes
 *
 * With SECONDS at 0 it prints the checksum alone. */
#include <math.h>
#include <stdint.h>
#include <time.h>

#include "kernels.h"
#include "targetDP.h"

enum { MOST_BATCHES = 16, PIECE = 4096 };

static double seconds_now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + time.tv_nsec / 1e9;
}

/* Steps of the golden ratio, which spread evenly over [0, 1) and do not repeat. */
__target__ static double spread(uint32_t step) { return (int32_t)(step * 0x9e3779b9u >> 1) / 2147483648.0; }

/* It is a kernel so that, in every build, each thread is the first to touch its own part of each field. */
__targetEntry__ void fill(void *array, int element_size, int fields, int sites, int start) {
  int site;
  __targetTLPNoStride__(site, sites) {
    for (int field = 0; field < fields; field++) {
      int i = field * sites + site;
      if (element_size == sizeof(float)) ((float *)array)[i] = (float)(1.0 + spread(start + i));
      else ((double *)array)[i] = 1.0 + spread(start + i);
    }
  }
}

static void *new_array(int element_size, int fields, int sites, int start) {
  void *array;
  targetMalloc(&array, (size_t)element_size * fields * sites);
  fill __targetLaunchNoStride__(sites)(array, element_size, fields, sites, start);
  return array;
}

/* Each element has its own weight, so a right value in a wrong place shows. */
static double checksum(const char *array, int element_size, int count) {
  union {
    float floats[PIECE];
    double doubles[PIECE];
  } piece;
  double total = 0.0;
  for (int first = 0; first < count; first += PIECE) {
    int length = count - first < PIECE ? count - first : PIECE;
    copyFromTarget(&piece, array + (size_t)first * element_size, (size_t)length * element_size);
    for (int i = 0; i < length; i++) {
      int weight = 1 + ((uint32_t)(first + i) * 0x85ebca6bu >> 24);
      total += weight * (element_size == sizeof(float) ? piece.floats[i] : piece.doubles[i]);
    }
  }
  return total;
}

static double time_batch(const kernel_t *kernel, void *out, const void *in, long steps) {
  double start = seconds_now();
  for (long step = 0; step < steps; step++) kernel->step(out, in);
  targetSynchronize();
  return seconds_now() - start;
}

/* The fastest of several batches, since all that disturbs a batch slows it. A batch that is too short does not count,
 * and the next is twice as long. */
static double time_step(const kernel_t *kernel, void *out, const void *in, double seconds) {
  double best = INFINITY, end = seconds_now() + seconds;
  long steps = 1;
  while (best == INFINITY || seconds_now() < end) {
    double batch = time_batch(kernel, out, in, steps);
    if (batch < seconds / MOST_BATCHES) steps *= 2;
    else best = fmin(best, batch / steps);
  }
  return best;
}

static void run(const kernel_t *kernel, int edge, double seconds) {
  int sites = edge * edge * edge;
  kernels_init(edge);
  void *in = new_array(kernel->element_size, kernel->fields_in, sites, 0);
  void *out = new_array(kernel->element_size, kernel->fields_out, sites, 12345);
  kernel->step(out, in);
  printf("%.17g\n", checksum(out, kernel->element_size, kernel->fields_out * sites));
  if (seconds > 0.0) printf("%g\n", time_step(kernel, out, in, seconds));
  targetFree(in);
  targetFree(out);
}

int main(int argc, char **argv) {
  for (const kernel_t *kernel = kernels; kernel->name; kernel++) {
    if (argc == 1) printf("%s %d %d %d\n", kernel->name, kernel->element_size, kernel->fields_in, kernel->fields_out);
    if (argc == 4 && strcmp(argv[1], kernel->name) == 0) {
      run(kernel, atoi(argv[2]), atof(argv[3]));
      return 0;
    }
  }
  if (argc == 1) return 0;
  fprintf(stderr, "usage: %s [KERNEL EDGE SECONDS]\n", argv[0]);
  return 2;
}

/* The machine's streaming bandwidth: the simplest loops over arrays, in plain OpenMP. */
#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "kernels.h"

static int sites;

static void copy(void *out, const void *in) {
  double *to = out;
  const double *from = in;
#pragma omp parallel for simd
  for (int i = 0; i < sites; i++) to[i] = from[i];
}

static void add(void *out, const void *in) {
  double *sum = out;
  const double *a = in, *b = a + sites;
#pragma omp parallel for simd
  for (int i = 0; i < sites; i++) sum[i] = a[i] + b[i];
}

static void update(void *out, const void *in) {
  double *field = out;
  (void)in;
#pragma omp parallel for simd
  for (int i = 0; i < sites; i++) field[i] = -field[i];
}

#ifdef __SSE2__
/* Non-temporal stores spare the read of each line that is written. */
static void copy_past_cache(void *out, const void *in) {
  double *to = out;
  const double *from = in;
#pragma omp parallel
  {
#pragma omp for nowait
    for (int line = 0; line < sites; line += 8)
      for (int i = 0; i < 8; i += 2) _mm_stream_pd(to + line + i, _mm_load_pd(from + line + i));
    _mm_sfence();
  }
}
#endif

const kernel_t kernels[] = {
    {"copy", copy, 8, 1, 1},
#ifdef __SSE2__
    {"non-temporal-copy", copy_past_cache, 8, 1, 1},
#endif
    {"add", add, 8, 2, 1},
    {"update", update, 8, 0, 1},
    {0}};

void kernels_init(int edge) { sites = edge * edge * edge; }

/* Copies, fills and transposes on the CPU. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "caches.h"
#include "common/device.h"
#include "threads.h"

typedef struct {
  char *to;
  const char *from;
} byte_job;

static void copy_bytes(const void *data, size_t first, size_t end) {
  const byte_job *job = data;
  memcpy(job->to + first, job->from + first, end - first);
}

/* Writes whole lines past the caches. The C library does so only for far larger sizes. */
static void stream_bytes(const void *data, size_t first, size_t end) {
#ifdef __SSE2__
  enum { LINE = 64 };
  const byte_job job = *(const byte_job *)data;
  const size_t head = -(uintptr_t)(job.to + first) % LINE;
  if (head < end - first) {
    copy_bytes(data, first, first + head);
    for (first += head; end - first >= LINE; first += LINE)
      for (size_t at = first; at < first + LINE; at += sizeof(__m128i))
        _mm_stream_si128((__m128i *)(job.to + at), _mm_loadu_si128((const __m128i *)(job.from + at)));
    _mm_sfence();
  }
#endif
  copy_bytes(data, first, end);
}

void tdp_device_copy(const tdp_call *call, void *to, const void *from, size_t bytes) {
  const bool overlap = (uintptr_t)to - (uintptr_t)from < bytes || (uintptr_t)from - (uintptr_t)to < bytes;
  (void)call;
  /* A program for the CPU alone may use one array as both its host and its target copy. */
  if (overlap)
    memmove(to, from, bytes);
  else
    tdp_share_out(bytes > (size_t)tdp_cache_bytes / 2 ? stream_bytes : copy_bytes, &(byte_job){to, from}, bytes, 1);
}

static void zero_bytes(const void *data, size_t first, size_t end) {
  const byte_job *job = data;
  memset(job->to + first, 0, end - first);
}

void tdp_device_zero(const tdp_call *call, void *target, size_t bytes) {
  (void)call;
  tdp_share_out(zero_bytes, &(byte_job){target, NULL}, bytes, 1);
}

typedef struct {
  double *target, value;
} fill_job;

static void fill_doubles(const void *data, size_t first, size_t end) {
  const fill_job job = *(const fill_job *)data;
#pragma omp simd
  for (size_t i = first; i < end; i++) job.target[i] = job.value;
}

void tdp_device_fill(const tdp_call *call, double *target, double value, size_t count) {
  (void)call;
  tdp_share_out(fill_doubles, &(fill_job){target, value}, count, sizeof(double));
}

typedef struct {
  double *to;
  const double *from;
  tdp_selection selection;
} site_job;

static void copy_sites(const void *data, size_t first, size_t end) {
  const site_job job = *(const site_job *)data;
  const tdp_selection chosen = job.selection;
  if (chosen.field_stride == 1) {
    for (size_t k = first; k < end; k++) {
      const size_t at = chosen.sites[k] * chosen.site_stride;
      memmove(job.to + at, job.from + at, chosen.fields * sizeof(double));
    }
    return;
  }
  for (size_t field = 0; field < chosen.fields; field++)
    for (size_t k = first; k < end; k++) {
      const size_t at = chosen.sites[k] * chosen.site_stride + field * chosen.field_stride;
      job.to[at] = job.from[at];
    }
}

void tdp_device_copy_sites(const tdp_call *call, tdp_direction direction, double *to, const double *from,
                           const tdp_selection *selection) {
  (void)call, (void)direction;
  tdp_share_out(copy_sites, &(site_job){to, from, *selection}, selection->count, selection->fields * sizeof(double));
}

/* Moves element (i, j) of a `length` by `width` array, whichever way round the array is stored. */
typedef struct {
  double *to;
  const double *from;
  size_t width, to_i, to_j, from_i, from_j;
} transpose_job;

static void transpose_strips(const void *data, size_t first, size_t end) {
  enum { STRIP = 32 }; /* short enough for the lines of both arrays to stay in cache */
  const transpose_job job = *(const transpose_job *)data;
  for (size_t strip = first; strip < end; strip += STRIP)
    for (size_t j = 0; j < job.width; j++)
      for (size_t i = strip; i < strip + STRIP && i < end; i++)
        job.to[i * job.to_i + j * job.to_j] = job.from[i * job.from_i + j * job.from_j];
}

void tdp_device_transpose(const tdp_call *call, double *target, size_t rows, size_t columns) {
  const size_t bytes = rows * columns * sizeof(double);
  double *original = tdp_resize(call, NULL, bytes);
  tdp_device_copy(call, original, target, bytes);
  /* Threads share the longer side, which is the sites. */
  const transpose_job job = rows >= columns ? (transpose_job){target, original, columns, 1, rows, columns, 1}
                                            : (transpose_job){target, original, rows, rows, 1, 1, columns};
  tdp_share_out(transpose_strips, &job, rows >= columns ? rows : columns, job.width * sizeof(double));
  free(original);
}

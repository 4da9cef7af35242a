#include "targetdp/walk.h"

#include <limits.h>
#include <omp.h>
#include <stdbool.h>

#include "caches.h"

enum { X, Y, Z };

/* A tile's stages and edges follow each other, so it should stay in cache. */
enum { TILE_SITES = 4096 };

/* Threads share a long row in pieces of this many sites: whole vectors, and whole cache lines. */
enum { SEGMENT_SITES = 16 };

/* With fewer rows than this for each thread, whole rows would share the work unevenly. */
enum { ROWS_PER_THREAD = 16 };

static long least_of(long a, long b) {
  return a < b ? a : b;
}

static long size_of(const tdp_walk *walk, int axis) {
  return walk->end[axis] - walk->first[axis];
}

static bool holds_a_vector(const tdp_walk *walk) {
  return size_of(walk, X) > 0 && size_of(walk, Y) > 0 && size_of(walk, Z) >= walk->lanes;
}

/* Vectors also work in lanes that do not run, so a program that traps exceptions gets plain code. */
static bool traps_exceptions(void) {
#ifdef __SSE__
  const unsigned all_masked = 0x1f80;
  return (__builtin_ia32_stmxcsr() & all_masked) != all_masked;
#else
  return true;
#endif
}

int tdp_start_walk(tdp_walk *walk, long extent, long lanes) {
  walk->extent = walk->row = walk->guard_end = walk->end[Z] = walk->after = extent;
  walk->lanes = lanes;
  walk->rows = walk->end[X] = walk->end[Y] = 1;
  walk->offset = walk->guard_first = walk->before = walk->first[X] = walk->first[Y] = walk->first[Z] = 0;
  return extent >= lanes && extent <= INT_MAX && !traps_exceptions();
}

int tdp_nest(tdp_walk *walk, long row, int has_planes, long rows, long offset) {
  if (row < 1 || row > INT_MAX || rows < 1 || rows > INT_MAX) return false;
  if (offset < 0 || offset > INT_MAX - walk->extent) return false;
  /* The box has only whole planes, or without planes whole rows. What is left over at either end is edge. */
  const long slab = row * rows, first = (offset + slab - 1) / slab, end = (offset + walk->extent) / slab;
  walk->row = walk->guard_end = walk->end[Z] = row;
  walk->rows = walk->end[Y] = rows;
  walk->offset = offset;
  walk->first[has_planes ? X : Y] = first;
  walk->end[has_planes ? X : Y] = end;
  walk->before = first * slab - offset;
  walk->after = end * slab - offset;
  return holds_a_vector(walk);
}

int tdp_narrow(tdp_walk *walk, int axis, int is_lower, long threshold, int is_guard) {
  if (is_lower && threshold > walk->first[axis]) walk->first[axis] = least_of(threshold, walk->end[axis]);
  if (!is_lower && threshold < walk->end[axis]) walk->end[axis] = threshold < 0 ? 0 : threshold;
  if (is_guard) walk->guard_first = walk->first[Z], walk->guard_end = walk->end[Z];
  return holds_a_vector(walk);
}

int tdp_fits(const tdp_walk *walk, long constant, long per_x, long per_y, long per_z, long least, long most) {
  const long slopes[3] = {per_x, per_y, per_z};
  long low = constant, high = constant;
  for (int axis = X; axis <= Z; axis++) {
    long at_first, at_last;
    if (__builtin_mul_overflow(slopes[axis], walk->first[axis], &at_first) ||
        __builtin_mul_overflow(slopes[axis], walk->end[axis] - 1, &at_last) ||
        __builtin_add_overflow(low, least_of(at_first, at_last), &low) ||
        __builtin_add_overflow(high, at_first > at_last ? at_first : at_last, &high))
      return false;
  }
  return low >= least && high <= most;
}

static tdp_range share_of(const tdp_walk *walk, long count) {
  return walk->is_shared ? tdp_thread_share(count) : (tdp_range){0, count};
}

void tdp_share_tiles(tdp_walk *walk, int is_shared, int has_tail, long bytes_per_site) {
  if (!has_tail) walk->end[Z] -= size_of(walk, Z) & (walk->lanes - 1);
  const long threads = is_shared ? omp_get_num_threads() : 1;
  const long rows = size_of(walk, X) * size_of(walk, Y), width = size_of(walk, Z);
  const bool cuts_rows = width > TILE_SITES || (threads > 1 && rows < ROWS_PER_THREAD * threads);
  walk->segments = cuts_rows && width >= SEGMENT_SITES ? width / SEGMENT_SITES : 1;
  walk->is_shared = is_shared;
  walk->is_large = rows * width * bytes_per_site > tdp_cache_bytes;
  const tdp_range share = share_of(walk, rows * walk->segments);
  walk->next = share.first;
  walk->last = share.end;
  walk->leftovers = walk->before > 0 || walk->after < walk->extent ? 2 : 0;
}

int tdp_next_tile(tdp_walk *walk) {
  walk->z_first = walk->first[Z];
  walk->z_end = walk->end[Z];
  if (walk->next == walk->last) {
    walk->y_first = walk->y_end = walk->edge_row = 0;
    return walk->leftovers > 0;
  }
  const unsigned segments = walk->segments, rows = size_of(walk, Y), next = walk->next;
  const unsigned row = segments == 1 ? next : next / segments, segment = next - row * segments;
  const unsigned x = row < rows ? 0 : row / rows;
  const long left = walk->last - walk->next;
  walk->x = walk->first[X] + x;
  walk->y_first = walk->first[Y] + row - x * rows;
  if (segments == 1) {
    long count = least_of(left, walk->end[Y] - walk->y_first);
    if (count * size_of(walk, Z) > TILE_SITES) count = TILE_SITES / size_of(walk, Z);
    walk->y_end = walk->y_first + count;
    walk->next += count;
  } else {
    const long count = least_of(least_of(left, segments - segment), TILE_SITES / SEGMENT_SITES);
    walk->y_end = walk->y_first + 1;
    walk->z_first += (long)segment * SEGMENT_SITES;
    if (segment + count < segments) walk->z_end = walk->z_first + count * SEGMENT_SITES;
    walk->next += count;
  }
  /* It counts the two ends of each row. */
  const bool has_edges = walk->guard_first < walk->first[Z] || walk->end[Z] < walk->guard_end;
  walk->edge_row = 2 * (has_edges ? walk->y_first : walk->y_end);
  return true;
}

static bool next_leftover(tdp_walk *walk) {
  if (walk->leftovers == 0) return false;
  const long first = --walk->leftovers ? 0 : walk->after, end = walk->leftovers ? walk->before : walk->extent;
  const tdp_range share = share_of(walk, end - first);
  walk->edge = (tdp_range){first + share.first, first + share.end};
  return true;
}

int tdp_next_edge(tdp_walk *walk) {
  if (walk->y_first == walk->y_end) return next_leftover(walk);
  while (walk->edge_row < 2 * walk->y_end) {
    const long start = (walk->x * walk->rows + walk->edge_row / 2) * walk->row - walk->offset;
    if (walk->edge_row++ % 2 == 0) {
      if (walk->z_first != walk->first[Z]) continue;
      walk->edge = (tdp_range){start + walk->guard_first, start + walk->first[Z]};
    } else {
      if (walk->z_end != walk->end[Z]) continue;
      walk->edge = (tdp_range){start + walk->end[Z], start + walk->guard_end};
    }
    if (walk->edge.first < walk->edge.end) return true;
  }
  return false;
}

#include "targetdp/walk.h"

#include <limits.h>
#include <omp.h>
#include <stdbool.h>

#include "caches.h"

enum { X, Y, Z };

/* When the data fit in cache, a long row's tiles are smaller, so that going backwards finds some in the first level. */
enum { SMALL_TILE_BYTES = 16384 };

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

int tdp_allows_vectors(void) {
#ifdef __SSE__
  const unsigned all_masked = 0x1f80;
  return (__builtin_ia32_stmxcsr() & all_masked) == all_masked;
#else
  return false;
#endif
}

int tdp_start_walk(tdp_walk *walk, long extent, long lanes) {
  walk->extent = walk->row = walk->guard_end = walk->end[Z] = walk->after = extent;
  walk->lanes = lanes;
  walk->skew = 0;
  walk->rows = walk->end[X] = walk->end[Y] = 1;
  walk->offset = walk->guard_first = walk->before = walk->first[X] = walk->first[Y] = walk->first[Z] = 0;
  return extent >= lanes && extent <= INT_MAX;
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

static long round_up(long count, long power_of_two) {
  return (count + power_of_two - 1) & -power_of_two;
}

/* Leaves whole vectors in the middle of a row. */
static void trim_ends(tdp_walk *walk, int ends) {
  if (ends == TDP_VECTOR_ENDS)
    walk->first[Z] = walk->guard_first + round_up(walk->first[Z] - walk->guard_first, walk->lanes);
  else if (size_of(walk, Z) > tdp_tile_sites)
    walk->first[Z] = round_up(walk->first[Z] - walk->skew, SEGMENT_SITES) + walk->skew;
  walk->end[Z] -= size_of(walk, Z) & (walk->lanes - 1);
}

/* A launch starts where the thread's last one ended, since that is what its caches still hold. */
static bool turn_round(bool may_turn) {
  static __thread bool was_backward __attribute__((tls_model("initial-exec")));
  return was_backward = may_turn && !was_backward;
}

void tdp_share_tiles(tdp_walk *walk, int is_shared, int ends, long bytes_per_site, int may_turn) {
  if (ends != TDP_OVERLAPPED_ENDS) trim_ends(walk, ends);
  walk->has_edges = ends != TDP_VECTOR_ENDS && size_of(walk, Z) < walk->guard_end - walk->guard_first;
  const long threads = is_shared ? omp_get_num_threads() : 1;
  const long rows = size_of(walk, X) * size_of(walk, Y), width = size_of(walk, Z);
  walk->is_shared = is_shared;
  walk->is_large = rows * width * bytes_per_site / 2 > tdp_cache_bytes;
  walk->is_backward = turn_round(may_turn && !walk->is_large);
  walk->tile_sites = tdp_tile_sites;
  while (!walk->is_large && walk->tile_sites > TDP_SHORTEST_TILE &&
         walk->tile_sites * bytes_per_site > SMALL_TILE_BYTES)
    walk->tile_sites /= 2;
  const bool cuts_rows = width > walk->tile_sites || (threads > 1 && rows < ROWS_PER_THREAD * threads);
  walk->segments = cuts_rows && width >= SEGMENT_SITES ? width / SEGMENT_SITES : 1;
  walk->tile_rows = rows == 1 || width == 0 ? rows : tdp_tile_sites / (unsigned)least_of(width, tdp_tile_sites);
  const tdp_range share = share_of(walk, rows * walk->segments);
  walk->next = share.first;
  walk->last = share.end;
  walk->leftovers = walk->before > 0 || walk->after < walk->extent ? 2 : 0;
}

/* Takes neighbouring units from the end of the share that comes next: at most `most`, and all from one
 * group of `size`. Gives their number, with their group and their place in it. */
static long take_units(tdp_walk *walk, unsigned size, long most, unsigned *group, long *place) {
  const unsigned unit = walk->is_backward ? walk->last - 1 : walk->next;
  *group = unit < size ? 0 : unit / size;
  *place = unit - *group * size;
  const long count = least_of(least_of(most, walk->last - walk->next), walk->is_backward ? *place + 1 : size - *place);
  if (walk->is_backward)
    walk->last -= count, *place -= count - 1;
  else
    walk->next += count;
  return count;
}

int tdp_next_tile(tdp_walk *walk) {
  walk->z_first = walk->first[Z];
  walk->z_end = walk->end[Z];
  if (walk->next == walk->last) {
    walk->y_first = walk->y_end = 0;
    return walk->leftovers > 0;
  }
  const unsigned rows = size_of(walk, Y);
  unsigned x, row;
  long y, count = 1, segment;
  if (walk->segments == 1) {
    count = take_units(walk, rows, walk->tile_rows, &x, &y);
  } else {
    const long segments = take_units(walk, walk->segments, walk->tile_sites / SEGMENT_SITES, &row, &segment);
    walk->z_first += segment * SEGMENT_SITES;
    if (segment + segments < walk->segments) walk->z_end = walk->z_first + segments * SEGMENT_SITES;
    x = row < rows ? 0 : row / rows;
    y = row - x * rows;
  }
  walk->x = walk->first[X] + x;
  walk->y_first = walk->first[Y] + y;
  walk->y_end = walk->y_first + count;
  walk->head_end = walk->first[Z];
  walk->head_first = walk->z_first == walk->first[Z] ? walk->guard_first : walk->head_end;
  walk->tail_first = walk->z_end == walk->end[Z] ? walk->end[Z] : walk->guard_end;
  /* It counts the two ends of each row. */
  walk->edge_row = 2 * (walk->has_edges ? walk->y_first : walk->y_end);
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
    walk->edge = walk->edge_row++ % 2 == 0 ? (tdp_range){start + walk->head_first, start + walk->head_end}
                                           : (tdp_range){start + walk->tail_first, start + walk->guard_end};
    if (walk->edge.first < walk->edge.end) return true;
  }
  return false;
}

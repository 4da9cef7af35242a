/* How a thread goes through its sites of a vectorised kernel. User code does not include this file.
 * --emit copies the declarations that a program uses. */
#ifndef TDP_WALK_H
#define TDP_WALK_H
#pragma GCC system_header
#include "lowered.h"

/* The sites are a box of rows. Vectors run an inner box, a tile at a time, and plain code runs the edges.
 * The code of a kernel reads the members from `x` on. It may set `skew` to a site at which a long row's
 * vectors should start, give or take whole cache lines. */
typedef struct {
  long extent, lanes, row, rows, offset;
  long first[3], end[3], before, after, guard_first;
  long segments, next, last, edge_row, leftovers, tile_sites, tile_rows, is_shared, is_backward, has_edges;
  long x, y_first, y_end, z_first, z_end, is_large;
  long head_first, head_end, tail_first, guard_end, skew;
  tdp_range edge;
} tdp_walk;

/* Gives 0 if the calling thread traps floating-point exceptions, which lanes that do not run might raise. */
int tdp_allows_vectors(void);

/* Each of these gives 0, in every thread alike, if vectors cannot run this launch. */
int tdp_start_walk(tdp_walk *walk, long extent, long lanes);

/* From here on, a site's index plus `offset` is (x * rows + y) * row + z. If `has_planes` is 0, so is x. */
int tdp_nest(tdp_walk *walk, long row, int has_planes, long rows, long offset);

/* Keeps the sites whose coordinate is at or above a threshold, or else below it. The others have nothing
 * to do if this is a guard, and become edges if not. */
int tdp_narrow(tdp_walk *walk, int axis, int is_lower, long threshold, int is_guard);

/* Whether constant + per_x * x + per_y * y + per_z * z is from `least` to `most` at every site. */
int tdp_fits(const tdp_walk *walk, long constant, long per_x, long per_y, long per_z, long least, long most);

/* What runs the ends of a row: plain code as edges, a last vector that overlaps, or vectors of their own,
 * from head_first to head_end and from tail_first to guard_end. */
#define TDP_PLAIN_ENDS 0
#define TDP_OVERLAPPED_ENDS 1
#define TDP_VECTOR_ENDS 2

/* Takes this thread's share. `may_turn` allows its tiles to come in either order. */
void tdp_share_tiles(tdp_walk *walk, int is_shared, int ends, long bytes_per_site, int may_turn);

/* Each gives 0 when there is no more. A tile's edges come after it. */
int tdp_next_tile(tdp_walk *walk);
int tdp_next_edge(tdp_walk *walk);

#endif

/* Counts the distinct bytes in a set of strided accesses to one array. */
#ifndef TDP_PROFILE_BOXES_H
#define TDP_PROFILE_BOXES_H

#include <stdbool.h>
#include <stddef.h>

/* A count may be an average, and an offset may need all of 64 bits. */
typedef long double tdp_real;

enum { TDP_MOST_BOX_DIMENSIONS = 8 };

typedef struct {
  tdp_real stride, count;
} tdp_repeat;

/* `run` bytes from `offset`, repeated along each dimension. Strides are positive, and in rising order. */
typedef struct {
  tdp_real offset, run;
  int rank;
  tdp_repeat dimensions[TDP_MOST_BOX_DIMENSIONS];
} tdp_box;

/* Rounds down, but takes a number that rounding left just short of a whole one for that. It needs no libm. */
tdp_real tdp_whole_part(tdp_real number);

/* False if the box has no room for it. */
bool tdp_add_dimension(tdp_box *box, tdp_real stride, tdp_real count);

/* Joins the dimensions that leave no gaps between them. */
void tdp_simplify_box(tdp_box *box);

/* Whether copies of the box at these steps would all be apart. */
bool tdp_are_fields(const tdp_box *box, tdp_repeat steps);

/* Clears `is_exact` if some boxes had to be counted apart from the others. */
tdp_real tdp_union_of(tdp_box *boxes, size_t count, bool *is_exact);

#endif

/* Arrays that are split over a group's devices, or cloned on each. */
#ifndef TDP_DEVICES_SEGMENTED_H
#define TDP_DEVICES_SEGMENTED_H

#include "common/offload/tree.h"
#include "groups.h"
#include "moves.h"

/* Lengths are in elements, and for one field. A clone has no `block`. */
typedef struct {
  size_t count, size, block, halo, fields;
  bool is_periodic;
} tdp_split_shape;

/* Each field is a halo, the part's own elements, and a halo. */
typedef struct {
  int device;
  size_t offset, length, stride;
  char *start; /* the first field's first element of its own */
  void *memory, *scratch;
  size_t scratch_bytes;
} tdp_part;

typedef struct {
  tdp_node node;
  tdp_call origin;
  tdp_group group;
  tdp_split_shape shape;
  bool is_exchanging;
  tdp_moves exchange;
  tdp_part parts[]; /* by rank */
} tdp_segmented;

static inline bool tdp_is_cloned(const tdp_segmented *array) {
  return array->shape.block == 0;
}

static inline size_t tdp_block_count(const tdp_split_shape *shape) {
  return shape->count / shape->block + (shape->count % shape->block > 0);
}

#define TDP_EACH_PART(part, array) \
  for (tdp_part *part = (array)->parts; part < (array)->parts + (array)->group.size; part++)

tdp_segmented *tdp_segmented_of(const tdp_call *call, targetSegmented_t handle);

/* Set while the arguments of a launch on all devices are evaluated. The first devices have started by then. */
extern __thread bool tdp_is_launching_on_all;
void tdp_refuse_in_launch(const tdp_call *call);

/* As tdp_segmented_of for a call that uses the elements, which fails in the middle of an exchange or a launch. */
tdp_segmented *tdp_settled_array(const tdp_call *call, targetSegmented_t handle);
tdp_segmented *tdp_settled_clones(const tdp_call *call, targetSegmented_t handle);

/* Null if it has none there. */
tdp_part *tdp_part_on(tdp_segmented *array, int device);

/* Memory on the part's device, which lasts until it is next asked for. */
void *tdp_part_scratch(const tdp_call *call, tdp_part *part, size_t bytes);

/* Where the share of one rank starts, if `count` things are shared evenly. The first ranks get the spare ones. */
size_t tdp_even_offset(size_t count, int ranks, int rank);

/* As "1000 elements of 8 bytes in blocks of 10, from flow.c:12". */
typedef struct { char text[400]; } tdp_array_name;
tdp_array_name tdp_name_array(const tdp_segmented *array);

/* Adds the moves that bring `count` elements of one field, from `first` on, to the address and device of `to`. */
void tdp_add_fetch(const tdp_call *call, tdp_moves *moves, tdp_move to, tdp_segmented *from, size_t field, size_t first,
                   size_t count);

#endif

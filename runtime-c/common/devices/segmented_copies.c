/* Copies to, from and within segmented arrays. */
#include "common/blocks.h"
#include "segmented.h"

static size_t least(size_t a, size_t b) {
  return a < b ? a : b;
}

void tdp_add_fetch(const tdp_call *call, tdp_moves *moves, tdp_move to, tdp_segmented *from, size_t field, size_t first,
                   size_t count) {
  const size_t size = from->shape.size;
  const tdp_part *near = tdp_part_on(from, to.to_device);
  TDP_EACH_PART(part, from) {
    const size_t start = first > part->offset ? first : part->offset;
    const size_t end = least(first + count, part->offset + part->length);
    if (start >= end || (tdp_is_cloned(from) && part != (near ? near : from->parts))) continue;
    tdp_move move = to;
    move.to += (start - first) * size;
    move.from_device = part->device;
    move.from = part->start + (field * part->stride + start - part->offset) * size;
    move.from_pitch = part->stride * size;
    move.bytes = (end - start) * size;
    tdp_add_move(call, moves, move);
  }
}

/* Where a whole array's elements come from: another array, or else the host. */
typedef struct {
  tdp_segmented *array;
  const char *host;
} source;

/* Fills `count` elements of each field of a part, from `index` on. That is negative in the first halo. */
static void add_stretch(const tdp_call *call, tdp_moves *moves, const tdp_split_shape *shape, const tdp_part *part,
                        ptrdiff_t index, size_t count, source from) {
  const ptrdiff_t whole = (ptrdiff_t)shape->count, end = index + (ptrdiff_t)count;
  for (size_t run; whole > 0 && index < end; index += (ptrdiff_t)run) {
    const ptrdiff_t unwrapped = (ptrdiff_t)part->offset + index;
    const size_t first = (size_t)((unwrapped % whole + whole) % whole);
    run = least((size_t)(end - index), shape->count - first);
    if (!shape->is_periodic && unwrapped != (ptrdiff_t)first) continue;
    tdp_move move = {.to_device = part->device,
                     .to = part->start + index * (ptrdiff_t)shape->size,
                     .rows = shape->fields,
                     .to_pitch = part->stride * shape->size};
    if (from.array) {
      tdp_add_fetch(call, moves, move, from.array, 0, first, run);
      continue;
    }
    move.from_device = TDP_HOST;
    move.from = from.host + first * shape->size;
    move.from_pitch = shape->count * shape->size;
    move.bytes = run * shape->size;
    tdp_add_move(call, moves, move);
  }
}

static void fill(const tdp_call *call, tdp_segmented *array, source from) {
  tdp_moves moves = {0};
  TDP_EACH_PART(part, array) {
    add_stretch(call, &moves, &array->shape, part, -(ptrdiff_t)array->shape.halo, part->stride, from);
  }
  tdp_make_moves(call, &moves);
}

/* Any device may still be using the host's side, in a copy or as unified memory. */
static void await_host_side(const tdp_call *call, const void *host, const tdp_segmented *array) {
  const tdp_split_shape *shape = &array->shape;
  tdp_wait_for_group(call, &array->group);
  tdp_wait_for_own_devices(call);
  if (shape->count == 0) return;
  tdp_require_host(call, host, shape->count * shape->fields * shape->size, NULL);
  if (tdp_owner_of(host) != TDP_HOST) tdp_fail(call, "the host pointer is target memory");
}

void tdp_scatter_array(targetSegmented_t handle, const void *host, const char *file, int line) {
  const tdp_call call = {"targetScatter", file, line};
  tdp_segmented *array = tdp_settled_array(&call, handle);
  await_host_side(&call, host, array);
  fill(&call, array, (source){NULL, host});
}

void tdp_gather_array(void *host, targetSegmented_t handle, const char *file, int line) {
  const tdp_call call = {"targetGather", file, line};
  tdp_segmented *array = tdp_settled_array(&call, handle);
  const tdp_split_shape *shape = &array->shape;
  const tdp_move to = {.to_device = TDP_HOST, .to = host, .rows = shape->fields, .to_pitch = shape->count * shape->size};
  tdp_moves moves = {0};
  await_host_side(&call, host, array);
  tdp_add_fetch(&call, &moves, to, array, 0, 0, shape->count);
  tdp_make_moves(&call, &moves);
}

void tdp_copy_segmented(targetSegmented_t to_handle, targetSegmented_t from_handle, const char *file, int line) {
  const tdp_call call = {"targetSegmentedCopy", file, line};
  tdp_segmented *to = tdp_settled_array(&call, to_handle), *from = tdp_settled_array(&call, from_handle);
  if (to == from) tdp_fail(&call, "both arguments are the same array");
  if (to->shape.count != from->shape.count || to->shape.size != from->shape.size ||
      to->shape.fields != from->shape.fields)
    tdp_fail(&call, "the arrays do not match: the first has %s, and the second %s", tdp_name_array(to).text,
             tdp_name_array(from).text);
  fill(&call, to, (source){from, NULL});
}

void tdp_broadcast_clone(targetSegmented_t handle, int rank, const char *file, int line) {
  const tdp_call call = {"targetBroadcast", file, line};
  tdp_segmented *array = tdp_settled_clones(&call, handle);
  tdp_require_rank(&call, &array->group, rank);
  const tdp_part *root = &array->parts[rank];
  const size_t bytes = root->length * array->shape.size;
  tdp_moves moves = {0};
  TDP_EACH_PART(part, array) {
    if (part != root)
      tdp_add_move(&call, &moves, (tdp_move){part->device, root->device, part->start, root->start, bytes, 1, 0, 0});
  }
  tdp_make_moves(&call, &moves);
}

static tdp_segmented *begin_exchange(const tdp_call *call, targetSegmented_t handle) {
  tdp_segmented *array = tdp_settled_array(call, handle);
  const tdp_split_shape *shape = &array->shape;
  if (shape->halo == 0) tdp_fail(call, "the array (%s) has no halo; use targetSplitHalo", tdp_name_array(array).text);
  TDP_EACH_PART(part, array) {
    add_stretch(call, &array->exchange, shape, part, -(ptrdiff_t)shape->halo, shape->halo, (source){array, NULL});
    add_stretch(call, &array->exchange, shape, part, (ptrdiff_t)part->length, shape->halo, (source){array, NULL});
  }
  tdp_begin_moves(call, &array->exchange);
  return array;
}

void tdp_exchange_halo(targetSegmented_t handle, const char *file, int line) {
  const tdp_call call = {"targetExchangeHalo", file, line};
  tdp_end_moves(&call, &begin_exchange(&call, handle)->exchange);
}

void tdp_begin_exchange(targetSegmented_t handle, const char *file, int line) {
  begin_exchange(&(tdp_call){"targetBeginExchange", file, line}, handle)->is_exchanging = true;
}

void tdp_end_exchange(targetSegmented_t handle, const char *file, int line) {
  const tdp_call call = {"targetEndExchange", file, line};
  tdp_segmented *array = tdp_segmented_of(&call, handle);
  if (!array->is_exchanging) tdp_fail(&call, "no exchange of this array has begun; call targetBeginExchange first");
  array->is_exchanging = false;
  tdp_end_moves(&call, &array->exchange);
}

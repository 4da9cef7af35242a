/* Making and freeing segmented arrays, and finding their parts. */
#include "segmented.h"

#include <stdio.h>

#include "common/blocks.h"
#include "common/checking.h"
#include "handles.h"

enum { ALIGNMENT = 256 };

tdp_segmented *tdp_segmented_of(const tdp_call *call, targetSegmented_t handle) {
  return tdp_object_of(call, TDP_ARRAY_HANDLE, handle.tdp_id);
}

__thread bool tdp_is_launching_on_all;

void tdp_refuse_in_launch(const tdp_call *call) {
  if (tdp_is_launching_on_all && !tdp_has_failed())
    tdp_fail(call, "this is among the arguments of a launch on all devices, which are evaluated for one device after "
                   "another has started; do it before the launch");
}

tdp_segmented *tdp_settled_array(const tdp_call *call, targetSegmented_t handle) {
  tdp_refuse_in_launch(call);
  tdp_segmented *array = tdp_segmented_of(call, handle);
  if (array->is_exchanging) tdp_fail(call, "the array's halos are being exchanged; call targetEndExchange first");
  return array;
}

tdp_segmented *tdp_settled_clones(const tdp_call *call, targetSegmented_t handle) {
  tdp_segmented *array = tdp_segmented_of(call, handle);
  if (!tdp_is_cloned(array))
    tdp_fail(call, "the array must come from targetClone, but it is split (%s)", tdp_name_array(array).text);
  return array;
}

tdp_array_name tdp_name_array(const tdp_segmented *array) {
  const tdp_split_shape *shape = &array->shape;
  char fields[48] = "", blocks[48] = "", line[16] = "";
  tdp_array_name name;
  if (shape->fields != 1) snprintf(fields, sizeof fields, "%zu fields of ", shape->fields);
  if (shape->block > 1) snprintf(blocks, sizeof blocks, " in blocks of %zu", shape->block);
  if (array->origin.file) snprintf(line, sizeof line, ":%d", array->origin.line);
  snprintf(name.text, sizeof name.text, "%s%zu elements of %zu bytes%s, from %s%s", fields, shape->count, shape->size,
           blocks, array->origin.file ? array->origin.file : array->origin.name, line);
  return name;
}

size_t tdp_even_offset(size_t count, int ranks, int rank) {
  const size_t spare = count % (size_t)ranks;
  return count / (size_t)ranks * (size_t)rank + ((size_t)rank < spare ? (size_t)rank : spare);
}

static size_t offset_of(const tdp_split_shape *shape, int ranks, int rank) {
  const size_t offset = tdp_even_offset(tdp_block_count(shape), ranks, rank) * shape->block;
  return offset < shape->count ? offset : shape->count;
}

static void *allocate_here(const tdp_call *call, size_t bytes) {
  void *memory = tdp_try_allocating(call, TDP_TARGET_MEMORY, bytes ? bytes : 1);
  if (!memory) tdp_fail(call, "cannot allocate %zu bytes on device %d: out of memory", bytes, tdp_device_current(call));
  return memory;
}

/* No exchange fills what lies beyond the ends of an array that is not periodic. */
static void zero_outer_halos(const tdp_call *call, const tdp_split_shape *shape, const tdp_part *part) {
  const size_t halo = shape->halo, size = shape->size, after = shape->count - part->offset - part->length;
  for (size_t field = 0; field < shape->fields; field++) {
    char *start = part->start + field * part->stride * size;
    if (part->offset < halo) tdp_device_zero(call, start - halo * size, (halo - part->offset) * size);
    if (after < halo) tdp_device_zero(call, start + (part->length + after) * size, (halo - after) * size);
  }
}

static void allocate_part(const tdp_call *call, const tdp_split_shape *shape, tdp_part *part) {
  const size_t halo_bytes = shape->halo * shape->size, padding = -halo_bytes % ALIGNMENT;
  const size_t bytes = tdp_product(call, tdp_product(call, part->stride, shape->fields), shape->size);
  tdp_enter_device(call, part->device);
  part->memory = allocate_here(call, padding + bytes);
  part->start = (char *)part->memory + padding + halo_bytes;
  tdp_add_block(&(tdp_block){.start = (uintptr_t)part->memory + padding,
                             .bytes = bytes,
                             .kind = TDP_TARGET_MEMORY,
                             .origin = *call,
                             .is_part = true});
  TDP_CHECK(mapped(part->memory, NULL, padding, true));
  if (!shape->is_periodic || shape->count == 0) zero_outer_halos(call, shape, part);
}

static targetSegmented_t create(const tdp_call *call, targetGroup_t handle, tdp_split_shape shape) {
  const tdp_group *group = tdp_group_of(call, handle);
  if (shape.size == 0 || shape.fields == 0) tdp_fail(call, "%s is 0", shape.size ? "the number of fields" : "an element's size");
  tdp_product(call, tdp_product(call, shape.count, shape.fields), shape.size);
  tdp_product(call, tdp_product(call, shape.halo, shape.size), 4);
  tdp_segmented *array = tdp_new_object(call, TDP_ARRAY_HANDLE, sizeof *array + (size_t)group->size * sizeof(tdp_part));
  array->origin = *call;
  array->group = *group;
  array->shape = shape;
  const int before = tdp_device_current(call);
  for (int rank = 0; rank < group->size; rank++) {
    const size_t offset = shape.block ? offset_of(&shape, group->size, rank) : 0;
    const size_t length = (shape.block ? offset_of(&shape, group->size, rank + 1) : shape.count) - offset;
    array->parts[rank] = (tdp_part){
        .device = group->devices[rank], .offset = offset, .length = length, .stride = length + 2 * shape.halo};
    allocate_part(call, &shape, &array->parts[rank]);
  }
  tdp_enter_device(call, before);
  return (targetSegmented_t){array->node.key};
}

static targetSegmented_t split(const tdp_call *call, targetGroup_t group, tdp_split_shape shape) {
  if (tdp_product(call, shape.block, 1) == 0) tdp_fail(call, "a block has no elements; 1 splits the array evenly");
  return create(call, group, shape);
}

targetSegmented_t tdp_split(targetGroup_t group, size_t count, size_t size, const char *file, int line) {
  return split(&(tdp_call){"targetSplit", file, line}, group, (tdp_split_shape){count, size, 1, 0, 1, false});
}

targetSegmented_t tdp_split_blocks(targetGroup_t group, size_t count, size_t size, size_t block, const char *file,
                                 int line) {
  return split(&(tdp_call){"targetSplitBlocks", file, line}, group, (tdp_split_shape){count, size, block, 0, 1, false});
}

targetSegmented_t tdp_split_halo(targetGroup_t group, size_t count, size_t size, size_t block, size_t halo, int is_periodic,
                               const char *file, int line) {
  const tdp_split_shape shape = {count, size, block, halo, 1, is_periodic};
  return split(&(tdp_call){"targetSplitHalo", file, line}, group, shape);
}

targetSegmented_t tdp_split_fields(targetGroup_t group, size_t count, size_t size, size_t block, size_t halo,
                                 int is_periodic, size_t fields, const char *file, int line) {
  const tdp_split_shape shape = {count, size, block, halo, fields, is_periodic};
  return split(&(tdp_call){"targetSplitFields", file, line}, group, shape);
}

targetSegmented_t tdp_clone(targetGroup_t group, size_t count, size_t size, const char *file, int line) {
  return create(&(tdp_call){"targetClone", file, line}, group, (tdp_split_shape){count, size, 0, 0, 1, false});
}

void tdp_free_segmented(targetSegmented_t handle, const char *file, int line) {
  const tdp_call call = {"targetSegmentedFree", file, line};
  if (!handle.tdp_id) return;
  tdp_segmented *array = tdp_settled_array(&call, handle);
  const int before = tdp_device_current(&call);
  tdp_wait_for_group(&call, &array->group);
  TDP_EACH_PART(part, array) {
    tdp_block block;
    tdp_enter_device(&call, part->device);
    tdp_take_allocation(part->start - array->shape.halo * array->shape.size, &block);
    tdp_device_free(&call, TDP_TARGET_MEMORY, part->memory);
    if (part->scratch) tdp_device_free(&call, TDP_TARGET_MEMORY, part->scratch);
  }
  tdp_enter_device(&call, before);
  tdp_free_object(array);
}

void *tdp_part_scratch(const tdp_call *call, tdp_part *part, size_t bytes) {
  if (part->scratch && bytes <= part->scratch_bytes) return part->scratch;
  const int before = tdp_device_current(call);
  tdp_enter_device(call, part->device);
  tdp_device_wait(call);
  if (part->scratch) tdp_device_free(call, TDP_TARGET_MEMORY, part->scratch);
  part->scratch = allocate_here(call, part->scratch_bytes = bytes);
  TDP_CHECK(mapped(part->scratch, NULL, 0, false));
  tdp_enter_device(call, before);
  return part->scratch;
}

tdp_part *tdp_part_on(tdp_segmented *array, int device) {
  TDP_EACH_PART(part, array) {
    if (part->device == device) return part;
  }
  return NULL;
}

static const tdp_part *current_part(const tdp_call *call, targetSegmented_t handle) {
  tdp_segmented *array = tdp_segmented_of(call, handle);
  const int device = tdp_device_current(call);
  const tdp_part *part = tdp_part_on(array, device);
  if (!part) tdp_fail(call, "the array (%s) has no part on the current device, %d", tdp_name_array(array).text, device);
  return part;
}

void *tdp_part_start(targetSegmented_t handle, const char *file, int line) {
  return current_part(&(tdp_call){"targetPart", file, line}, handle)->start;
}

size_t tdp_part_length(targetSegmented_t handle, const char *file, int line) {
  return current_part(&(tdp_call){"targetPartLength", file, line}, handle)->length;
}

size_t tdp_part_offset(targetSegmented_t handle, const char *file, int line) {
  return current_part(&(tdp_call){"targetPartOffset", file, line}, handle)->offset;
}

size_t tdp_part_stride(targetSegmented_t handle, const char *file, int line) {
  return current_part(&(tdp_call){"targetPartStride", file, line}, handle)->stride;
}

int tdp_part_rank(targetSegmented_t handle, const char *file, int line) {
  const tdp_call call = {"targetPartRank", file, line};
  return (int)(current_part(&call, handle) - tdp_segmented_of(&call, handle)->parts);
}

/* What `__targetLaunchAll__` becomes: a loop over the devices, in which segmented arguments give their parts. */
#include <string.h>

#include "segmented.h"
#include "targetdp/lowered.h"

static tdp_call call_of(const tdp_group_launch *launch) {
  return (tdp_call){launch->name, launch->file, launch->line};
}

tdp_group_launch tdp_begin_all(unsigned long group, const char *name, const char *file, int line) {
  const tdp_call call = {name, file, line};
  const tdp_position before = tdp_current_position(&call);
  tdp_refuse_in_launch(&call);
  tdp_is_launching_on_all = true;
  return (tdp_group_launch){.name = name,
                            .file = file,
                            .line = line,
                            .rank = -1,
                            .group = tdp_group_of(&call, (targetGroup_t){group}),
                            .device_before = before.device,
                            .queue_before = before.queue};
}

int tdp_next_device(tdp_group_launch *launch) {
  const tdp_call call = call_of(launch);
  const tdp_group *group = launch->group;
  if (++launch->rank == group->size) {
    tdp_is_launching_on_all = false;
    tdp_device_join();
    tdp_go_to(&call, (tdp_position){launch->device_before, launch->queue_before});
    return false;
  }
  tdp_go_to(&call, (tdp_position){group->devices[launch->rank], NULL});
  tdp_device_expect_launch(&call, launch->longest = 0);
  return true;
}

/* Whether parts of the same rank stand for the same stretch of the whole, with any number of devices. */
static bool are_split_alike(const tdp_split_shape *a, const tdp_split_shape *b) {
  return tdp_block_count(a) == tdp_block_count(b) && ((a->count == b->count) == (a->block == b->block) || a->count == 0);
}

static void require_alike(tdp_group_launch *launch, int position, const tdp_segmented *array) {
  const tdp_segmented *other = launch->split_array;
  if (!other) {
    launch->split_array = array;
    launch->split_position = position;
  } else if (!are_split_alike(&other->shape, &array->shape)) {
    const bool is_later = position > launch->split_position;
    const tdp_call call = call_of(launch);
    tdp_fail(&call, "the segments do not match: argument %d has %s, and argument %d has %s; if that is meant, pass one "
             "as targetPart(array)", is_later ? launch->split_position : position,
             tdp_name_array(is_later ? other : array).text, is_later ? position : launch->split_position,
             tdp_name_array(is_later ? array : other).text);
  }
}

void *tdp_part_argument(tdp_group_launch *launch, int position, size_t size, unsigned long handle) {
  const tdp_call call = call_of(launch);
  const tdp_group *group = launch->group;
  const tdp_segmented *array = tdp_segmented_of(&call, (targetSegmented_t){handle});
  if (array->group.size != group->size || memcmp(array->group.devices, group->devices, sizeof(int) * (size_t)group->size))
    tdp_fail(&call, "argument %d (%s) belongs to another group of devices", position, tdp_name_array(array).text);
  if (size > 0 && size != array->shape.size)
    tdp_fail(&call, "parameter %d points to elements of %zu bytes, but its argument has %s", position, size,
             tdp_name_array(array).text);
  if (!tdp_is_cloned(array)) require_alike(launch, position, array);
  const tdp_part *part = &array->parts[launch->rank];
  if (part->length > launch->longest) tdp_device_expect_launch(&call, launch->longest = part->length);
  return part->start;
}

void *tdp_plain_argument(const tdp_group_launch *launch, int position, const volatile void *pointer) {
  const tdp_call call = call_of(launch);
  const int device = tdp_device_current(&call), owner = tdp_owner_of((const void *)pointer);
  if (owner != TDP_HOST && owner != device)
    tdp_fail(&call, "argument %d is a plain pointer to the memory of device %d, which device %d cannot use; pass an "
             "array from targetSplit or targetClone", position, owner, device);
  return (void *)pointer;
}

void tdp_launch_on_device(void (*job)(void *), void *arguments, size_t bytes) {
  tdp_device_hand_over(&(tdp_call){"__targetLaunchAll__", NULL, 0}, job, arguments, bytes);
}

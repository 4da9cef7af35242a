#include "groups.h"

#include "handles.h"

typedef struct {
  tdp_node node;
  tdp_group group;
} group_object;

const tdp_group *tdp_group_of(const tdp_call *call, targetGroup_t handle) {
  return &((group_object *)tdp_object_of(call, TDP_GROUP_HANDLE, handle.tdp_id))->group;
}

targetGroup_t tdp_create_group(int count, const int *devices, const char *file, int line) {
  const tdp_call call = {"targetGroupCreate", file, line};
  tdp_require_device(&call, 0);
  if (count < 0 || (count == 0 && devices)) tdp_fail(&call, "a group cannot have %d devices", count);
  group_object *object = tdp_new_object(&call, TDP_GROUP_HANDLE, sizeof *object);
  tdp_group *group = &object->group;
  tdp_device_set members = 0;
  for (const int size = count ? count : tdp_device_count(); group->size < size; group->size++) {
    const int device = devices ? devices[group->size] : group->size;
    tdp_require_device(&call, device);
    if (members & tdp_only(device)) tdp_fail(&call, "device %d is listed twice", device);
    members |= tdp_only(device);
    group->devices[group->size] = device;
  }
  return (targetGroup_t){object->node.key};
}

void tdp_free_group(targetGroup_t handle, const char *file, int line) {
  if (handle.tdp_id)
    tdp_free_object(tdp_object_of(&(tdp_call){"targetGroupFree", file, line}, TDP_GROUP_HANDLE, handle.tdp_id));
}

int tdp_group_size(targetGroup_t handle, const char *file, int line) {
  return tdp_group_of(&(tdp_call){"targetGroupSize", file, line}, handle)->size;
}

int tdp_group_device(targetGroup_t handle, int rank, const char *file, int line) {
  const tdp_call call = {"targetGroupDevice", file, line};
  const tdp_group *group = tdp_group_of(&call, handle);
  tdp_require_rank(&call, group, rank);
  return group->devices[rank];
}

void tdp_require_rank(const tdp_call *call, const tdp_group *group, int rank) {
  if (rank < 0 || rank >= group->size)
    tdp_fail(call, "there is no rank %d; the group has %d, numbered from 0", rank, group->size);
}

void tdp_wait_for_group(const tdp_call *call, const tdp_group *group) {
  const int current = tdp_device_current(call);
  for (int rank = 0; rank < group->size; rank++) {
    tdp_enter_device(call, group->devices[rank]);
    tdp_device_wait(call);
  }
  tdp_enter_device(call, current);
}

void tdp_group_barrier(targetGroup_t handle, const char *file, int line) {
  const tdp_call call = {"targetBarrier", file, line};
  tdp_wait_for_group(&call, tdp_group_of(&call, handle));
}

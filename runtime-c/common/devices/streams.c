/* Making, choosing and waiting for streams. */
#include "current.h"
#include "handles.h"

typedef struct {
  tdp_node node;
  tdp_position position;
} stream;

static stream *stream_of(const tdp_call *call, targetStream_t handle) {
  return tdp_object_of(call, TDP_STREAM_HANDLE, handle.tdp_id);
}

targetStream_t tdp_create_stream(const char *file, int line) {
  const tdp_call call = {"targetStreamCreate", file, line};
  stream *made = tdp_new_object(&call, TDP_STREAM_HANDLE, sizeof *made);
  made->position = (tdp_position){tdp_device_current(&call), tdp_device_open_queue(&call, false)};
  return (targetStream_t){made->node.key};
}

static bool is_done(const tdp_call *call, tdp_position position, bool waits) {
  const int before = tdp_device_current(call);
  tdp_enter_device(call, position.device);
  const bool has_ended = tdp_device_is_queue_done(call, position.queue, waits);
  tdp_enter_device(call, before);
  return has_ended;
}

void tdp_free_stream(targetStream_t handle, const char *file, int line) {
  const tdp_call call = {"targetStreamFree", file, line};
  if (!handle.tdp_id) return;
  stream *freed = stream_of(&call, handle);
  is_done(&call, freed->position, true);
  tdp_leave_queue_for_good(freed->position.queue);
  tdp_device_close_queue(&call, freed->position.queue);
  tdp_free_object(freed);
}

void tdp_use_stream(targetStream_t handle, const char *file, int line) {
  const tdp_call call = {"targetUseStream", file, line};
  tdp_go_to(&call, stream_of(&call, handle)->position);
}

void tdp_use_default_stream(const char *file, int line) {
  const tdp_call call = {"targetUseDefaultStream", file, line};
  tdp_go_to(&call, (tdp_position){tdp_device_current(&call), NULL});
}

void tdp_synchronize_stream(targetStream_t handle, const char *file, int line) {
  const tdp_call call = {"targetStreamSynchronize", file, line};
  is_done(&call, stream_of(&call, handle)->position, true);
}

int tdp_is_stream_done(targetStream_t handle, const char *file, int line) {
  const tdp_call call = {"targetStreamIsDone", file, line};
  return is_done(&call, stream_of(&call, handle)->position, false);
}

void tdp_follow_stream(targetStream_t later_handle, targetStream_t earlier_handle, const char *file, int line) {
  const tdp_call call = {"targetStreamFollow", file, line};
  const tdp_position later = stream_of(&call, later_handle)->position;
  const tdp_position earlier = stream_of(&call, earlier_handle)->position;
  const int before = tdp_device_current(&call);
  tdp_enter_device(&call, later.device);
  tdp_device_follow(&call, later.queue, earlier.device, earlier.queue);
  tdp_enter_device(&call, before);
}

/* How the rest of the runtime tells the profiler what it does. With profiling off, each call is one test. */
#ifndef TDP_PROFILE_H
#define TDP_PROFILE_H

#include <stdint.h>

#include "common/devices/target.h"

#ifdef __cplusplus
extern "C" {
#endif

#include "targetdp/lowered.h"

typedef enum {
  TDP_KERNEL,
  TDP_COPY_IN,
  TDP_COPY_OUT,
  TDP_COPY_ON_TARGET,
  TDP_REDUCTION,
  TDP_FILL,
  TDP_TRANSPOSE
} tdp_work_kind;

/* In nanoseconds, and never zero. */
int64_t tdp_now(void);

int64_t tdp_settled_time(const tdp_call *call);
void tdp_note_work(const tdp_call *call, int64_t started, tdp_work_kind kind, const char *variable, size_t bytes);

/* These bracket work that has ended when its call returns. `variable` may be null. */
static inline int64_t tdp_start_work(const tdp_call *call) {
  return tdp_is_profiling ? tdp_settled_time(call) : 0;
}

static inline void tdp_end_work(const tdp_call *call, int64_t started, tdp_work_kind kind, const char *variable,
                                size_t bytes) {
  if (started) tdp_note_work(call, started, kind, variable, bytes);
}

static inline tdp_work_kind tdp_kind_of_copy(tdp_direction direction) {
  return direction == TDP_TO_TARGET ? TDP_COPY_IN : TDP_COPY_OUT;
}

static inline tdp_work_kind tdp_kind_of_move(const tdp_move *move) {
  return move->from_device == TDP_HOST ? TDP_COPY_IN : move->to_device == TDP_HOST ? TDP_COPY_OUT : TDP_COPY_ON_TARGET;
}

/* tdp_device_copy, for a copy that the program asked for. */
static inline void tdp_timed_copy(const tdp_call *call, tdp_direction direction, const char *variable, void *to,
                                  const void *from, size_t bytes) {
  const int64_t started = tdp_start_work(call);
  tdp_device_copy(call, to, from, bytes);
  tdp_end_work(call, started, tdp_kind_of_copy(direction), variable, bytes);
}

/* The totals of one kernel, or of one line's transfers. It outlives the library that the code is in. */
typedef struct tdp_record tdp_record;

/* How far a count of bytes or flops can be trusted. */
typedef enum { TDP_IS_EXACT, TDP_IS_APPROXIMATE, TDP_IS_INCOMPLETE, TDP_IS_UNKNOWN } tdp_certainty;

/* What one run moves and computes. */
typedef struct {
  double bytes, flops;
  tdp_certainty of_bytes, of_flops;
} tdp_cost;

/* For a target whose kernels end after their launches. It works out a cost at the launch, and notes the time later.
 * `device` is then the GPU's number, plus TDP_MOST_DEVICES times the stream's, which is below 64. */
tdp_record *tdp_record_of_kernel(const tdp_probe *probe);
tdp_record *tdp_record_of_work(const tdp_call *call, tdp_work_kind kind);
tdp_cost tdp_cost_of_launch(tdp_record *record, long extent, const long *values);
void tdp_note_kernel(tdp_record *record, tdp_cost cost, int device, int64_t started, int64_t nanoseconds);

#ifdef __cplusplus
}
#endif

#endif

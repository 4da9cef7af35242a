/* Timing the user's kernels, which end after their launches, and naming work for NVIDIA's profilers. */
#ifndef TDP_CUDA_PROFILE_H
#define TDP_CUDA_PROFILE_H

#include "common/profile/profile.h"
#include "devices.h"

extern "C" {

/* These bracket one launch or copy, and keep other threads' launches from coming between. */
void tdp_before_timed_launch(const tdp_call *call, tdp_queue queue, tdp_record *record, tdp_cost cost);
void tdp_after_timed_launch(const tdp_call *call, tdp_queue queue);

/* Notes the times of the kernels that have ended. */
void tdp_collect_kernel_times(void);

/* They do nothing unless a tool listens, or if the toolkit had no NVTX. */
void tdp_push_range(const char *name);
void tdp_pop_range(void);

}

/* An NVTX range for as long as it lives. */
struct tdp_named_range {
  explicit tdp_named_range(const tdp_call *call) { tdp_push_range(call->name); }
  tdp_named_range(const tdp_named_range &) = delete;
  ~tdp_named_range() { tdp_pop_range(); }
};

#endif

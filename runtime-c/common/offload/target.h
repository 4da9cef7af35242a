/* What a target provides for directives, beyond ../device.h. It also defines tdp_use_block_size,
 * tdp_default_teams and tdp_default_threads. */
#ifndef TDP_OFFLOAD_TARGET_H
#define TDP_OFFLOAD_TARGET_H

#include "common/devices/target.h"

#ifdef __cplusplus
extern "C" {
#endif

#include "targetdp/offload.h"

/* Whether kernels use the host's own data, so that nothing is copied. */
extern const bool tdp_device_shares_memory;

/* Whether OpenACC calls the device `nvidia`. If not, it is `host`. */
extern const bool tdp_device_is_gpu;

/* The strings last as long as the program. */
typedef struct {
  size_t memory, free_memory;
  const char *name, *vendor, *driver;
} tdp_device_facts;

tdp_device_facts tdp_device_describe(const tdp_call *call);

/* Whether earlier launches have finished. It does not wait. */
bool tdp_device_is_idle(const tdp_call *call);

/* Like tdp_device_copy, for `rows` runs of `bytes` each. */
void tdp_device_copy_rows(const tdp_call *call, void *to, size_t to_pitch, const void *from, size_t from_pitch,
                          size_t bytes, size_t rows);

/* These bracket a compute construct. With `has_stray_pointers`, a kernel's arguments may point outside the
 * allocation that they share, so their addresses do not show that they overlap. */
void tdp_device_begin_region(const tdp_call *call, bool has_stray_pointers);
void tdp_device_end_region(void);

/* The device whose work the calling thread is doing, or TDP_HOST. */
int tdp_device_of_caller(void);

/* The most workers that a loop can use. `work` is for all its iterations, or 0 if it is not known. */
long tdp_device_workers(const tdp_call *call, long iterations, double work, size_t bytes_for_each);

/* A reduction's operator and numbers, in the terms of offload.h. */
typedef struct {
  int operation, kind;
  size_t size;
} tdp_combiner;

/* As tdp_combine and tdp_combine_arrays. */
void tdp_device_combine(const tdp_call *call, tdp_combiner combiner, void *result, const void *partials,
                        size_t workers);
void tdp_device_combine_arrays(const tdp_call *call, tdp_combiner combiner, void *result, const void *partials,
                               size_t workers, size_t length);

/* For targets to use, on host memory: combines partials[worker * pitch + i] into result[i], worker by worker. */
void tdp_fold(const tdp_call *call, tdp_combiner combiner, void *result, const void *partials, size_t workers,
              size_t length, size_t pitch);

#ifdef __cplusplus
}
#endif

#endif

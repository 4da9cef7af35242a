/* How many workers share a loop, and how their results are combined. */
#include "common/profile/profile.h"
#include "devices.h"

long tdp_worker_count(long iterations, long work, size_t bytes) {
  const tdp_call call = tdp_running_call();
  if (iterations <= 1) return 1;
  return tdp_most(1, tdp_least(iterations, tdp_device_workers(&call, iterations, (double)iterations * work, bytes)));
}

void tdp_combine(void *result, const void *partials, long workers, int operation, int kind, size_t size) {
  const tdp_call call = tdp_running_call();
  if (workers <= 0) return;
  const int64_t started = tdp_start_work(&call);
  tdp_device_combine(&call, (tdp_combiner){operation, kind, size}, result, partials, (size_t)workers);
  tdp_end_work(&call, started, TDP_REDUCTION, NULL, (size_t)workers * size);
}

void tdp_combine_arrays(void *result, const void *partials, long workers, long length, int operation, int kind,
                        size_t size) {
  const tdp_call call = tdp_running_call();
  const tdp_combiner combiner = {operation, kind, size};
  if (workers <= 0 || length <= 0) return;
  const int64_t started = tdp_start_work(&call);
  tdp_device_combine_arrays(&call, combiner, result, partials, (size_t)workers, (size_t)length);
  tdp_end_work(&call, started, TDP_REDUCTION, NULL, (size_t)workers * (size_t)length * size);
}

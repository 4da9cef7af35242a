/* The cost of each launch, and the clock around those that end before they return. */
#include <string.h>

#include "model.h"
#include "records.h"
#include "text.h"
#include "trace.h"

/* After this many launches of a kernel, the short ones are timed about once in SAMPLE_NANOSECONDS. */
enum { CALLS_BEFORE_SAMPLING = 1000, SAMPLE_NANOSECONDS = 50000, MOST_SKIPPED = 63 };

/* Beyond these, counting bytes may take only one part in COUNTING_SHARE of a kernel's own time. */
enum { FREE_EVALUATIONS = 256, COUNTING_SHARE = 200 };

static __thread struct {
  tdp_record *record;
  tdp_cost cost;
  int64_t started;
  bool is_sample;
} running __attribute__((tls_model("initial-exec")));

static bool is_for(const tdp_record *record, const tdp_known_cost *known, long extent, const long *values) {
  if (!known->values || known->values[0] != extent) return false;
  for (int i = 0; i < record->value_count; i++)
    if (known->values[i + 1] != values[i]) return false;
  return true;
}

static void set_values(const tdp_record *record, tdp_known_cost *known, long extent, const long *values) {
  if (!known->values) known->values = tdp_profile_memory(NULL, (size_t)(record->value_count + 1) * sizeof(long));
  known->values[0] = extent;
  if (record->value_count) memcpy(known->values + 1, values, (size_t)record->value_count * sizeof(long));
}

static tdp_cost scaled(const tdp_known_cost *known, long extent) {
  const double scale = known->values[0] > 0 ? (double)extent / (double)known->values[0] : 0;
  tdp_cost cost = known->cost;
  cost.bytes *= scale;
  cost.flops *= scale;
  if (cost.of_bytes == TDP_IS_EXACT) cost.of_bytes = TDP_IS_APPROXIMATE;
  if (cost.of_flops == TDP_IS_EXACT) cost.of_flops = TDP_IS_APPROXIMATE;
  return cost;
}

static tdp_cost cost_of(tdp_record *record, long extent, const long *values) {
  if (!*record->model) return (tdp_cost){0, 0, TDP_IS_UNKNOWN, TDP_IS_UNKNOWN};
  for (const tdp_known_cost *it = record->known; it < record->known + TDP_REMEMBERED_LAUNCHES; it++)
    if (is_for(record, it, extent, values)) return it->cost;
  if (record->evaluations >= FREE_EVALUATIONS && record->evaluation_time > record->nanoseconds / COUNTING_SHARE)
    return scaled(&record->known[(record->evaluations - 1) % TDP_REMEMBERED_LAUNCHES], extent);
  const int64_t started = tdp_now();
  tdp_known_cost *known = &record->known[record->evaluations++ % TDP_REMEMBERED_LAUNCHES];
  set_values(record, known, extent, values);
  known->cost = tdp_evaluate_model(record->model, known->values);
  if (record->evaluations > FREE_EVALUATIONS) record->evaluation_time += tdp_now() - started;
  return known->cost;
}

tdp_cost tdp_cost_of_launch(tdp_record *record, long extent, const long *values) {
  if (!tdp_lock_profile()) return (tdp_cost){0, 0, TDP_IS_UNKNOWN, TDP_IS_UNKNOWN};
  const tdp_cost cost = cost_of(record, extent, values);
  tdp_unlock_profile();
  return cost;
}

static bool is_sampler(const tdp_record *record) {
  return __atomic_load_n(&record->sampling.thread, __ATOMIC_RELAXED) == &running;
}

/* Apart, so that a launch which skips the clock saves no registers. */
__attribute__((noinline))
static int start_clock(tdp_probe *probe, tdp_record *record, long extent, const long *values) {
  if (!record) __atomic_store_n(&probe->record, record = tdp_record_of_kernel(probe), __ATOMIC_RELEASE);
  if (!record || !tdp_lock_profile()) return 0;
  running.record = record;
  running.cost = cost_of(record, extent, values);
  if (!record->sampling.thread && record->calls >= CALLS_BEFORE_SAMPLING && !tdp_is_tracing())
    __atomic_store_n(&record->sampling.thread, (const void *)&running, __ATOMIC_RELAXED);
  if ((running.is_sample = is_sampler(record))) {
    tdp_settle_sampling(record);
    set_values(record, &record->sampling.launch, extent, values);
    record->sampling.launch.cost = running.cost;
  }
  tdp_unlock_profile();
  running.started = tdp_now();
  return 1;
}

int tdp_start_kernel(tdp_probe *probe, long extent, const long *values) {
  tdp_record *record = __atomic_load_n(&probe->record, __ATOMIC_ACQUIRE);
  if (record && is_sampler(record)) {
    const int left = __atomic_load_n(&record->sampling.left, __ATOMIC_RELAXED);
    if (left > 0 && is_for(record, &record->sampling.launch, extent, values)) {
      __atomic_store_n(&record->sampling.left, left - 1, __ATOMIC_RELAXED);
      return 0;
    }
  }
  return start_clock(probe, record, extent, values);
}

void tdp_end_kernel(void) {
  const int64_t measured = tdp_now() - running.started - tdp_profile.clock_cost;
  const int64_t nanoseconds = measured > 0 ? measured : 1;
  /* The kernel may have forked. */
  if (!tdp_is_profiling || !tdp_lock_profile()) return;
  tdp_add_run(running.record, running.cost, nanoseconds);
  tdp_trace(running.record, running.cost, TDP_ON_THIS_THREAD, running.started, nanoseconds);
  if (running.is_sample) {
    tdp_sampling *sampling = &running.record->sampling;
    const int64_t skips = SAMPLE_NANOSECONDS / nanoseconds;
    sampling->nanoseconds = nanoseconds;
    sampling->granted = skips < MOST_SKIPPED ? (int)skips : MOST_SKIPPED;
    __atomic_store_n(&sampling->left, sampling->granted, __ATOMIC_RELAXED);
  }
  tdp_unlock_profile();
}

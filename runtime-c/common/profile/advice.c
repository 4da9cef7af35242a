/* Judges records against the machine and against each other. */
#include <string.h>

#include "output.h"

/* Below this, a copy's time is mostly that of starting it. */
enum { SMALL_COPY_BYTES = 32 << 10 };

/* Where the time is spread over many copies, this many stand for them. */
enum { MOST_EXAMPLES = 5 };

static bool is_copy(const tdp_record *record) {
  return record->kind == TDP_COPY_IN || record->kind == TDP_COPY_OUT;
}

tdp_times tdp_times_of(tdp_record *const *records, size_t count) {
  tdp_times times = {0, 0, 0};
  for (size_t i = 0; i < count; i++) {
    times.all += records[i]->nanoseconds;
    if (is_copy(records[i])) times.copies += records[i]->nanoseconds;
  }
  times.least_advised = times.all / 10;
  int64_t advised = 0;
  for (size_t i = 0, examples = 0; i < count && examples < MOST_EXAMPLES && 2 * advised < times.copies; i++) {
    if (!is_copy(records[i])) continue;
    examples++;
    advised += records[i]->nanoseconds;
    if (records[i]->nanoseconds < times.least_advised) times.least_advised = records[i]->nanoseconds;
  }
  return times;
}

double tdp_peak_for(const tdp_record *record) {
  const tdp_peaks peaks = tdp_profile.peaks;
  /* Within one memory, each byte that is copied is both read and written. */
  if (record->kind == TDP_COPY_ON_TARGET) return peaks.memory / 2;
  if (!is_copy(record)) return peaks.memory;
  return peaks.link > 0 || tdp_profile.machine.is_gpu ? peaks.link : peaks.memory / 2;
}

static bool starts_with(const char *text, const char *start) {
  return strncmp(text, start, strlen(start)) == 0;
}

static const char *advice_for_directive(const tdp_record *record) {
  if (strstr(record->name, "update") || strstr(record->name, "memcpy"))
    return "Update less often, or only the section that the other side needs, such as a halo.";
  if (starts_with(record->name, "acc_"))
    return "This data moves at each call. Make the call outside the loop, so that the data stays on the device.";
  if (!*record->variable)
    return "A scalar travels with each run of this region. Keep the code that uses it inside the region.";
  return "This data moves each time the directive is reached. Put a data region around the loop that reaches it, "
         "so that the data stays on the device.";
}

static const char *advice_for_call(const tdp_record *record) {
  if (record->total.bytes < (double)record->calls * SMALL_COPY_BYTES)
    return "These are many small copies, and each has a fixed cost. Gather the data, or copy it less often.";
  if (record->kind == TDP_COPY_OUT)
    return "This copy is repeated. Copy back only the sites that the host needs (copyFromTarget3DEdge, "
           "copyFromTargetMasked), copy less often, or reduce on the target (targetDoubleSum).";
  return "This copy is repeated. Keep the data on the target between kernels, and send only the sites that changed "
         "(copyToTarget3DHalo, copyToTargetMasked).";
}

const char *tdp_advice_for(const tdp_record *record, tdp_times times) {
  if (!is_copy(record) || 2 * times.copies <= times.all || record->nanoseconds < times.least_advised) return NULL;
  const bool is_targetdp = starts_with(record->name, "copy");
  if (record->calls > 2) return is_targetdp ? advice_for_call(record) : advice_for_directive(record);
  const bool is_slow = record->total.bytes * 1e9 < 0.6 * tdp_peak_for(record) * (double)record->nanoseconds;
  if (is_targetdp && tdp_profile.machine.is_gpu && is_slow)
    return "The kernels do too little to repay this copy. Do more work for each copy, and take its host array from "
           "targetMallocHost, which makes copies faster.";
  return "The kernels do too little to repay this copy. Do more work for each copy, or make or reduce the data on the "
         "target.";
}

#include "records.h"

#include <stdlib.h>
#include <string.h>

#include "text.h"
#include "trace.h"

enum { BUCKETS = 509 };

static tdp_record *buckets[BUCKETS];
static size_t record_count;

tdp_notes *tdp_all_notes;

const char *tdp_name_of_kind(tdp_work_kind kind) {
  static const char *const names[] = {
      [TDP_KERNEL] = "kernel",       [TDP_COPY_IN] = "copy in", [TDP_COPY_OUT] = "copy out",
      [TDP_COPY_ON_TARGET] = "copy", [TDP_FILL] = "fill",       [TDP_REDUCTION] = "reduction",
      [TDP_TRANSPOSE] = "transpose"};
  return names[kind];
}

static bool is_same(const char *kept, const char *given) {
  return strcmp(kept, given ? given : "") == 0;
}

static tdp_record *find(const tdp_call *call, tdp_work_kind kind, const char *variable, const char *model) {
  tdp_record **bucket = &buckets[(unsigned)call->line % BUCKETS];
  for (tdp_record *it = *bucket; it; it = it->next)
    if (it->line == call->line && it->kind == kind && is_same(it->variable, variable) &&
        is_same(it->file, call->file) && is_same(it->name, call->name) && is_same(it->model, model))
      return it;
  tdp_record *added = tdp_profile_memory(NULL, sizeof *added);
  *added = (tdp_record){.next = *bucket,
                        .kind = kind,
                        .name = tdp_copy_of(call->name),
                        .variable = tdp_copy_of(variable),
                        .file = tdp_copy_of(call->file),
                        .model = tdp_copy_of(model),
                        .line = call->line,
                        .value_count = model ? atoi(model) : 0};
  record_count++;
  return *bucket = added;
}

static void keep_notes(const char *json) {
  for (const tdp_notes *it = tdp_all_notes; it; it = it->next)
    if (strcmp(it->json, json) == 0) return;
  tdp_notes *added = tdp_profile_memory(NULL, sizeof *added);
  *added = (tdp_notes){tdp_all_notes, tdp_copy_of(json)};
  tdp_all_notes = added;
}

tdp_record *tdp_record_of_kernel(const tdp_probe *probe) {
  if (!tdp_lock_profile()) return NULL;
  tdp_record *record = find(&(tdp_call){probe->name, probe->file, probe->line}, TDP_KERNEL, NULL, probe->model);
  if (probe->notes) keep_notes(probe->notes);
  tdp_unlock_profile();
  tdp_arrange_to_measure();
  return record;
}

tdp_record *tdp_record_of_work(const tdp_call *call, tdp_work_kind kind) {
  if (!tdp_lock_profile()) return NULL;
  tdp_record *record = find(call, kind, NULL, NULL);
  tdp_unlock_profile();
  tdp_arrange_to_measure();
  return record;
}

static void add_totals(tdp_record *record, tdp_cost cost, int64_t nanoseconds, int calls) {
  record->calls += (uint64_t)calls;
  record->nanoseconds += nanoseconds * calls;
  record->total.bytes += cost.bytes * calls;
  record->total.flops += cost.flops * calls;
  if (cost.of_bytes > record->total.of_bytes) record->total.of_bytes = cost.of_bytes;
  if (cost.of_flops > record->total.of_flops) record->total.of_flops = cost.of_flops;
}

void tdp_add_run(tdp_record *record, tdp_cost cost, int64_t nanoseconds) {
  if (nanoseconds < record->least || record->calls == 0) record->least = nanoseconds;
  if (nanoseconds > record->most) record->most = nanoseconds;
  add_totals(record, cost, nanoseconds, 1);
}

void tdp_settle_sampling(tdp_record *record) {
  tdp_sampling *sampling = &record->sampling;
  const int skipped = sampling->granted - __atomic_exchange_n(&sampling->left, 0, __ATOMIC_RELAXED);
  sampling->granted = 0;
  if (skipped <= 0) return;
  record->untimed_calls += (uint64_t)skipped;
  add_totals(record, sampling->launch.cost, sampling->nanoseconds, skipped);
}

int64_t tdp_settled_time(const tdp_call *call) {
  tdp_device_settle(call);
  return tdp_now();
}

void tdp_note_work(const tdp_call *call, int64_t started, tdp_work_kind kind, const char *variable, size_t bytes) {
  const int64_t nanoseconds = tdp_now() - started;
  const tdp_cost cost = {(double)bytes, 0, TDP_IS_EXACT, TDP_IS_UNKNOWN};
  if (!tdp_lock_profile()) return;
  tdp_record *record = find(call, kind, variable, NULL);
  const bool is_first = record->calls == 0;
  tdp_add_run(record, cost, nanoseconds);
  tdp_trace(record, cost, TDP_ON_THIS_THREAD, started, nanoseconds);
  tdp_unlock_profile();
  if (is_first) tdp_arrange_to_measure();
}

void tdp_note_kernel(tdp_record *record, tdp_cost cost, int device, int64_t started, int64_t nanoseconds) {
  if (!tdp_lock_profile()) return;
  tdp_add_run(record, cost, nanoseconds);
  tdp_trace(record, cost, device, started, nanoseconds);
  tdp_unlock_profile();
}

static int longest_first(const void *left, const void *right) {
  const tdp_record *a = *(tdp_record *const *)left, *b = *(tdp_record *const *)right;
  return a->nanoseconds != b->nanoseconds ? (a->nanoseconds < b->nanoseconds ? 1 : -1) : a->line - b->line;
}

tdp_record **tdp_sorted_records(size_t *count) {
  tdp_record **records = tdp_profile_memory(NULL, record_count * sizeof *records);
  *count = 0;
  for (int bucket = 0; bucket < BUCKETS; bucket++)
    for (tdp_record *it = buckets[bucket]; it; it = it->next) {
      tdp_settle_sampling(it);
      if (it->calls > 0) records[(*count)++] = it;
    }
  qsort(records, *count, sizeof *records, longest_first);
  return records;
}

/* Data clauses where the device uses the host's memory. Nothing is copied, and nothing can be missing.
 * The table tells tdp_touch_all how far an array reaches, and TDP_ZERO whether it is new. */
#include <stdlib.h>
#include <string.h>

#include "data.h"

static bool is_recorded(const tdp_item *item) {
  return !(item->action & (TDP_IMPLICIT | TDP_OWN_COPY | TDP_ATTACH | TDP_EXTENT_UNKNOWN | TDP_NO_CREATE));
}

static void zero_runs(void *call, uintptr_t start, size_t bytes, size_t rows, size_t pitch) {
  for (; rows > 0; rows--, start += pitch) tdp_device_zero(call, (void *)start, bytes);
}

static void zero(const tdp_job *job, tdp_item *item) {
  tdp_call call = job->call;
  tdp_pieces pieces = {0};
  tdp_add_pieces(&call, &pieces, item);
  for (size_t i = 0; i < pieces.count; i++) {
    const tdp_piece *piece = &pieces.at[i];
    if (piece->action & TDP_ZERO && !tdp_find_mapping(&call, job->table, piece->start, piece->bytes))
      tdp_each_run(piece, zero_runs, &call);
  }
  free(pieces.at);
}

/* Replaces the mappings that a piece overlaps with one that covers them all, and has all their counts. */
static tdp_mapping *cover(const tdp_job *job, const tdp_piece *piece, tdp_mapping *old) {
  tdp_mapping joined = {.start = piece->start, .base = piece->base, .name = piece->item->name, .origin = job->call};
  uintptr_t end = piece->start + piece->bytes;
  for (; old; old = tdp_find_mapping(&job->call, job->table, piece->start, piece->bytes)) {
    if (old->start < joined.start) joined.start = old->start;
    if (old->start + old->bytes > end) end = old->start + old->bytes;
    joined.structured += old->structured;
    joined.dynamic += old->dynamic;
    if (old->counted_in > joined.counted_in) joined.counted_in = old->counted_in;
    tdp_remove_mapping(&job->call, job->table, old);
  }
  joined.bytes = end - joined.start;
  joined.device = (char *)joined.start;
  return tdp_add_mapping(job->table, &joined);
}

static void share(const tdp_job *job, tdp_item *item) {
  const tdp_piece piece = tdp_first_piece(&job->call, item);
  if (piece.bytes == 0) return;
  tdp_mapping *mapping = tdp_find_mapping(&job->call, job->table, piece.start, piece.bytes);
  if (!mapping && item->action & TDP_ZERO) zero(job, item);
  if (!mapping || !tdp_holds(mapping, piece.start, piece.bytes)) mapping = cover(job, &piece, mapping);
  item->state = (void *)piece.start;
  /* As with separate memory, `enter data` counts once however many of its items name the array. */
  if (job->is_structured || mapping->counted_in != job->table->visit) ++*tdp_count_of(job, mapping);
  mapping->counted_in = job->table->visit;
}

void tdp_share(const tdp_job *job, tdp_item *items, int count) {
  /* What the directive also copies in must not be zeroed. */
  for (int i = 0; i < count; i++)
    if (is_recorded(&items[i]) && items[i].action & TDP_IN) share(job, &items[i]);
  for (int i = 0; i < count; i++)
    if (is_recorded(&items[i]) && !(items[i].action & TDP_IN)) share(job, &items[i]);
}

void tdp_unshare(const tdp_job *job, tdp_item *items, int count) {
  for (tdp_item *item = items; item < items + count; item++) {
    if (!is_recorded(item)) continue;
    const tdp_piece piece = tdp_first_piece(&job->call, item);
    tdp_mapping *mapping = piece.bytes ? tdp_find_mapping(&job->call, job->table, piece.start, piece.bytes) : NULL;
    if (!mapping) continue;
    long *references = tdp_count_of(job, mapping);
    if (*references > 0 && (job->is_structured || mapping->counted_in != job->table->visit)) --*references;
    mapping->counted_in = job->table->visit;
    if (item->action & TDP_FINALIZE) mapping->dynamic = 0;
    if (tdp_is_unused(mapping)) tdp_remove_mapping(&job->call, job->table, mapping);
  }
}

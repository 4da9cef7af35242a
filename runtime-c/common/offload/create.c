/* Storage for the absent pieces of one directive. Those that overlap become one mapping, as do rows that
 * are adjacent on the host. An item's other rows lie one after another in one allocation. */
#include <stdlib.h>

#include "common/checking.h"
#include "data.h"

/* The strictest alignment that a device's loads need. A copy keeps its original's, up to this. */
enum { ALIGNMENT = 16 };

typedef struct {
  uintptr_t start, end;
  const tdp_piece *leader; /* the earliest in the directive */
  const tdp_piece *lowest; /* in memory */
  bool is_zeroed, has_only_like_rows;
} group;

static bool are_like_rows(const tdp_piece *a, const tdp_piece *b) {
  return tdp_is_row(a) && a->item == b->item && a->first_dimension == b->first_dimension;
}

static bool needs_mapping(const tdp_job *job, tdp_piece *piece) {
  if (piece->bytes == 0 || piece->action & (TDP_PRESENT | TDP_NO_CREATE)) return false;
  piece->mapping = tdp_find_piece(&job->call, job->table, piece);
  const bool asks_device = piece->action & TDP_IMPLICIT && !tdp_is_row(piece);
  return !piece->mapping && !tdp_is_target_memory(&job->call, piece->start, asks_device);
}

static int compare_starts(const void *left, const void *right) {
  const group *a = left, *b = right;
  return (a->start > b->start) - (a->start < b->start);
}

static int compare_leaders(const void *left, const void *right) {
  const group *a = left, *b = right;
  return (a->leader > b->leader) - (a->leader < b->leader);
}

/* Gives the number of groups that remain, which are in the directive's order. */
static size_t merge(group *groups, size_t count) {
  qsort(groups, count, sizeof *groups, compare_starts);
  group *last = groups;
  for (const group *next = groups + 1; next < groups + count; next++) {
    const bool is_like = are_like_rows(last->leader, next->leader);
    if (next->start > last->end || (next->start == last->end && !is_like)) {
      *++last = *next;
      continue;
    }
    if (next->end > last->end) last->end = next->end;
    if (next->leader < last->leader) last->leader = next->leader;
    last->is_zeroed |= next->is_zeroed;
    last->has_only_like_rows &= is_like;
  }
  count = (size_t)(last + 1 - groups);
  qsort(groups, count, sizeof *groups, compare_leaders);
  return count;
}

static void add_mapping(const tdp_job *job, const group *group, char *device, tdp_storage *storage) {
  tdp_add_mapping(job->table, &(tdp_mapping){.start = group->start,
                                             .bytes = group->end - group->start,
                                             .base = group->lowest->base,
                                             .device = device,
                                             .storage = storage,
                                             .name = group->leader->item->name,
                                             .origin = job->call});
}

/* Launches tell arrays apart by the allocations that their pointers lie in. So where it costs little,
 * an allocation reaches back to element 0. */
static size_t bytes_before(const group *group) {
  const size_t to_base = group->start - group->lowest->base / ALIGNMENT * ALIGNMENT;
  return to_base <= 4096 + (group->end - group->start) / 4 ? to_base : group->start % ALIGNMENT;
}

static void allocate_together(const tdp_job *job, const group *first, const group *end) {
  const size_t before = bytes_before(first);
  size_t bytes = before;
  for (const group *it = first; it < end; it++) bytes += it->end - it->start;
  const char *name = first->leader->item->name;
  tdp_storage *storage = tdp_take_storage(&job->call, name ? name : job->call.name, bytes);
  TDP_CHECK(mapped(storage->memory, name ? name : job->call.name, before, !job->is_structured));
  if (first->is_zeroed) tdp_device_zero(&job->call, storage->memory + before, bytes - before);
  char *device = storage->memory + before;
  for (const group *it = first; it < end; device += it->end - it->start, it++) add_mapping(job, it, device, storage);
}

static char *linked_storage(const tdp_job *job, const group *group) {
  return tdp_linked_storage(&job->call, group->start, group->end - group->start);
}

static void allocate(const tdp_job *job, const group *first, const group *end) {
  for (const group *next; first < end; first = next) {
    next = first + 1;
    char *linked = linked_storage(job, first);
    if (linked) {
      if (first->is_zeroed) tdp_device_zero(&job->call, linked, first->end - first->start);
      add_mapping(job, first, linked, NULL);
      continue;
    }
    while (!TDP_IS_CHECKED && next < end && first->has_only_like_rows && next->has_only_like_rows &&
           are_like_rows(first->leader, next->leader) && !linked_storage(job, next))
      next++;
    allocate_together(job, first, next);
  }
}

void tdp_create_mappings(const tdp_job *job, tdp_pieces *pieces) {
  group *groups = NULL;
  size_t count = 0;
  for (tdp_piece *piece = pieces->at; piece < pieces->at + pieces->count; piece++) {
    if (!needs_mapping(job, piece)) continue;
    if (!groups) groups = tdp_resize(&job->call, NULL, pieces->count * sizeof *groups);
    groups[count++] =
        (group){piece->start, piece->start + piece->bytes, piece, piece, piece->action & TDP_ZERO, tdp_is_row(piece)};
  }
  if (groups) allocate(job, groups, groups + merge(groups, count));
  free(groups);
}

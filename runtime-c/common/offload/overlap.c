/* The test, at run time, of whether a loop's arrays overlap. */
#include <stdlib.h>
#include <string.h>

#include "common/blocks.h"
#include "devices.h"
#include "sections.h"

typedef struct {
  uintptr_t first, end;
  bool is_written;
} range;

static __thread struct {
  range *at;
  size_t count, capacity;
} noted;

static void note(bool is_written, uintptr_t first, uintptr_t end) {
  if (first >= end) return;
  if (noted.count == noted.capacity) {
    const tdp_call call = tdp_running_call();
    noted.capacity = noted.count ? 4 * noted.count : 16;
    noted.at = tdp_resize(&call, noted.at, noted.capacity * sizeof(range));
  }
  noted.at[noted.count++] = (range){first, end, is_written};
}

void tdp_touch(int is_written, const volatile void *first, const volatile void *end) {
  note(is_written, (uintptr_t)first, (uintptr_t)end);
}

void tdp_touch_rows(int is_written, const volatile void *table, const volatile void *table_end, long first, long end) {
  const tdp_call call = tdp_running_call();
  if ((uintptr_t)table >= (uintptr_t)table_end || first >= end) return;
  const size_t bytes = (uintptr_t)table_end - (uintptr_t)table;
  char *copy = tdp_device_shares_memory ? NULL : tdp_resize(&call, NULL, bytes);
  if (copy) tdp_device_copy(&call, copy, tdp_copy_range(&call, (const void *)table, bytes), bytes);
  tdp_touch(false, table, table_end);
  for (uintptr_t offset = 0, row; offset + sizeof row <= bytes; offset += sizeof row) {
    memcpy(&row, (copy ? copy : (const char *)table) + offset, sizeof row);
    if (row) note(is_written, row + (uintptr_t)first, row + (uintptr_t)end);
  }
  free(copy);
}

static void widen(range *extent, uintptr_t first, size_t bytes) {
  if (bytes == 0) return;
  if (first < extent->first) extent->first = first;
  if (first + bytes > extent->end) extent->end = first + bytes;
}

static void widen_to_mapping(range *extent, const tdp_mapping *mapping) {
  if (mapping) widen(extent, (uintptr_t)mapping->device, mapping->bytes);
}

/* The construct's items are the best guide, since a pointer may lie outside its section and inside another. */
static void widen_to_items(range *extent, const tdp_call *call, tdp_table *table, const volatile void *pointer) {
  const tdp_construct *construct = tdp_running_construct();
  for (int i = 0; construct && i < construct->count; i++) {
    tdp_item *item = &construct->items[i];
    if (item->device != pointer) continue;
    const tdp_piece piece = tdp_first_piece(call, item);
    if (tdp_device_shares_memory || item->action & TDP_OWN_COPY)
      widen(extent, (uintptr_t)pointer + (piece.start - piece.base), piece.bytes);
    if (item->state && !(item->action & TDP_OWN_COPY))
      widen_to_mapping(extent, tdp_find_mapping(call, table, (uintptr_t)item->state, 1));
  }
}

void tdp_touch_all(int is_written, const volatile void *pointer) {
  const tdp_call call = tdp_running_call();
  const uintptr_t address = (uintptr_t)pointer;
  range extent = {UINTPTR_MAX, 0, false};
  tdp_block block;
  if (!pointer) return;

  tdp_table *table = tdp_open_table(tdp_device_current(&call));
  widen_to_items(&extent, &call, table, pointer);
  if (tdp_device_shares_memory) {
    widen_to_mapping(&extent, tdp_find_mapping(&call, table, address, 1));
    /* No mapping holds the null address, so this finds one by its base alone. */
    widen_to_mapping(&extent, tdp_find_pointee(&call, table, 0, address));
  } else if (extent.end == 0) {
    widen_to_mapping(&extent, tdp_find_by_device(table, address));
  }
  tdp_unlock_table(table);

  if (extent.end == 0 && tdp_find_block((const void *)pointer, &block) && block.kind != TDP_VARIABLE)
    widen(&extent, block.start, block.bytes);
  if (extent.end == 0) extent = (range){0, UINTPTR_MAX, false};
  note(is_written, extent.first, extent.end);
}

static int compare_ranges(const void *left, const void *right) {
  const range *a = left, *b = right;
  return (a->first > b->first) - (a->first < b->first);
}

int tdp_are_disjoint(void) {
  if (noted.count == 0) return true;
  range *ranges = noted.at;
  qsort(ranges, noted.count, sizeof *ranges, compare_ranges);
  uintptr_t used_end = 0, written_end = 0;
  bool are_disjoint = true;
  for (const range *it = ranges; it < ranges + noted.count && are_disjoint; it++) {
    are_disjoint = it->first >= (it->is_written ? used_end : written_end);
    if (it->end > used_end) used_end = it->end;
    if (it->is_written) written_end = it->end;
  }
  free(noted.at);
  noted.at = NULL;
  noted.count = noted.capacity = 0;
  return are_disjoint;
}

#include "sections.h"

#include <stdio.h>
#include <string.h>

static const char *name_of(const tdp_item *item) {
  return item->name ? item->name : "the data";
}

static tdp_piece make_piece(const tdp_call *call, tdp_item *item, int first, uintptr_t base, uintptr_t pointer) {
  tdp_piece piece = {item, item->action, first, item->rank, base, pointer, base, 0, NULL, 0, false};
  if (!base || item->rank == 0 || item->action & (TDP_EXTENT_UNKNOWN | TDP_ATTACH)) return piece;

  bool is_empty = false;
  size_t span = 0;
  int end = first;
  do {
    const tdp_dimension *dimension = &item->dimensions[end++];
    /* Bounds that were inferred from a loop cross when it has no iterations. */
    if (dimension->length < 0 && !(item->action & TDP_IMPLICIT))
      tdp_fail(call, "a section of `%s` has the negative length %ld", name_of(item), dimension->length);
    piece.start += (uintptr_t)dimension->first * dimension->stride;
    if (dimension->length <= 0)
      is_empty = true;
    else
      span += tdp_product(call, (size_t)dimension->length, dimension->stride) - dimension->stride;
  } while (end < item->rank && !item->dimensions[end].is_behind_pointer);

  piece.end_dimension = end;
  piece.bytes = is_empty ? 0 : span + item->dimensions[end - 1].stride;
  if (tdp_is_table(&piece)) piece.action &= ~(TDP_IN | TDP_OUT | TDP_ALWAYS | TDP_ZERO);
  return piece;
}

tdp_piece tdp_first_piece(const tdp_call *call, tdp_item *item) {
  uintptr_t base = (uintptr_t)item->base;
  if (item->action & TDP_ATTACH && item->pointer) memcpy(&base, (const void *)item->pointer, sizeof base);
  return make_piece(call, item, 0, base, (uintptr_t)item->pointer);
}

static void visit_runs(const tdp_dimension *dimension, const tdp_dimension *end, uintptr_t start, size_t bytes,
                       tdp_run_visitor *visit, void *context) {
  if (dimension == end)
    visit(context, start, bytes, 1, bytes);
  else if (dimension + 1 == end)
    visit(context, start, bytes, (size_t)dimension->length, dimension->stride);
  else
    for (size_t i = 0; i < (size_t)dimension->length; i++)
      visit_runs(dimension + 1, end, start + i * dimension->stride, bytes, visit, context);
}

void tdp_each_run(const tdp_piece *piece, tdp_run_visitor *visit, void *context) {
  if (piece->bytes == 0) return;
  const tdp_dimension *first = piece->item->dimensions + piece->first_dimension;
  const tdp_dimension *end = piece->item->dimensions + piece->end_dimension;
  size_t bytes = end[-1].stride;
  for (; end > first && (end[-1].stride == bytes || end[-1].length == 1); end--) bytes *= (size_t)end[-1].length;
  visit_runs(first, end, piece->start, bytes, visit, context);
}

static void append(const tdp_call *call, tdp_pieces *pieces, tdp_piece piece) {
  if (pieces->count == pieces->capacity) {
    pieces->capacity = pieces->capacity ? 2 * pieces->capacity : 8;
    pieces->at = tdp_resize(call, pieces->at, pieces->capacity * sizeof piece);
  }
  pieces->at[pieces->count++] = piece;
}

typedef struct {
  const tdp_call *call;
  tdp_pieces *pieces;
  tdp_piece table;
} table_reader;

static void add_rows(void *context, uintptr_t start, size_t bytes, size_t rows, size_t pitch) {
  const table_reader *reader = context;
  for (; rows > 0; rows--, start += pitch)
    for (uintptr_t pointer = start, row; pointer < start + bytes; pointer += sizeof row) {
      memcpy(&row, (void *)pointer, sizeof row);
      if (row)
        append(reader->call, reader->pieces,
               make_piece(reader->call, reader->table.item, reader->table.end_dimension, row, pointer));
    }
}

static bool host_can_read(const tdp_call *call, const tdp_piece *table) {
  return tdp_device_shares_memory || !tdp_is_target_memory(call, table->start, table->action & TDP_IMPLICIT);
}

void tdp_add_pieces(const tdp_call *call, tdp_pieces *pieces, tdp_item *item) {
  const tdp_piece first = tdp_first_piece(call, item);
  size_t next = pieces->count;
  /* A pointer that has become null may still have to be detached. */
  if (first.base || item->action & TDP_ATTACH) append(call, pieces, first);
  for (; next < pieces->count; next++) {
    if (!tdp_is_table(&pieces->at[next]) || !host_can_read(call, &pieces->at[next])) continue;
    table_reader reader = {call, pieces, pieces->at[next]};
    tdp_each_run(&reader.table, add_rows, &reader);
  }
}

typedef struct {
  char text[256];
} phrase;

static phrase describe(const tdp_piece *piece) {
  phrase result = {"the data"};
  if (piece->item->name)
    snprintf(result.text, sizeof result.text, "%s`%s`", tdp_is_row(piece) ? "a row of " : "", piece->item->name);
  return result;
}

static phrase describe_origin(const tdp_mapping *mapping) {
  phrase result;
  const tdp_call *origin = &mapping->origin;
  if (origin->file)
    snprintf(result.text, sizeof result.text, "at %s:%d", origin->file, origin->line);
  else
    snprintf(result.text, sizeof result.text, "by %s", origin->name);
  return result;
}

tdp_mapping *tdp_find_piece(const tdp_call *call, tdp_table *table, const tdp_piece *piece) {
  if (piece->bytes == 0) return piece->base ? tdp_find_pointee(call, table, piece->start, piece->base) : NULL;
  /* An inferred extent may reach into a neighbour, so the mapping that holds element 0 comes first. */
  const bool holds_base = piece->action & TDP_IMPLICIT && piece->base - piece->start < piece->bytes;
  tdp_mapping *mapping = holds_base ? tdp_find_mapping(call, table, piece->base, 1) : NULL;
  if (!mapping) mapping = tdp_find_mapping(call, table, piece->start, piece->bytes);
  const bool may_be_partial = (piece->action & (TDP_IMPLICIT | TDP_EXACT)) == TDP_IMPLICIT;
  if (!mapping || may_be_partial || tdp_holds(mapping, piece->start, piece->bytes)) return mapping;
  tdp_fail(call,
           "%s is only partly present on the device: it is %zu bytes from offset %td, "
           "but %zu bytes from offset %td were mapped %s%s%s%s",
           describe(piece).text, piece->bytes, (ptrdiff_t)(piece->start - piece->base), mapping->bytes,
           (ptrdiff_t)(mapping->start - piece->base), mapping->name ? "as `" : "", mapping->name ? mapping->name : "",
           mapping->name ? "` " : "", describe_origin(mapping).text);
}

void tdp_require_target_memory(const tdp_call *call, const tdp_piece *piece) {
  const bool is_pointer = piece->action & TDP_EXTENT_UNKNOWN;
  if ((piece->bytes == 0 && !is_pointer) || tdp_is_target_memory(call, piece->start, is_pointer)) return;
  if (is_pointer)
    tdp_fail(call, "%s points to data that is not on the device; it needs a data clause with a section, such as %s",
             describe(piece).text, "`copy(p[0:n])` or `map(p[0:n])`");
  tdp_fail(call, "%s (%zu bytes at %p) is not present on the device", describe(piece).text, piece->bytes,
           (void *)piece->start);
}

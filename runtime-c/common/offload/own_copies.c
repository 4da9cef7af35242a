/* `firstprivate` arrays. Such a copy is in no table, and has its own rows behind its pointers. */
#define _POSIX_C_SOURCE 200809L
#include <stdlib.h>
#include <string.h>

#include "common/profile/profile.h"
#include "data.h"

enum { ALIGNMENT = 64 };

static size_t padded(size_t bytes) {
  return (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

static char *allocate_on_host(const tdp_call *call, size_t bytes) {
  void *memory;
  if (posix_memalign(&memory, ALIGNMENT, bytes) != 0) tdp_fail(call, "cannot allocate %zu bytes on the host", bytes);
  return memory;
}

/* Lays the pieces out in `image`, with their pointers set for an image that lies at `destination`. */
static void build_image(const tdp_pieces *pieces, char *image, uintptr_t destination) {
  const tdp_piece *table = pieces->at;
  size_t offset = 0, table_offset = 0;
  for (const tdp_piece *piece = pieces->at; piece < pieces->at + pieces->count; offset += padded(piece++->bytes)) {
    memcpy(image + offset, (void *)piece->start, piece->bytes);
    if (!tdp_is_row(piece)) continue;
    /* Rows come in the order of their tables. Tables may repeat, so an entry is passed once it is set. */
    while (table->end_dimension != piece->first_dimension || piece->pointer - table->start >= table->bytes ||
           memcmp(image + table_offset + (piece->pointer - table->start), &piece->base, sizeof piece->base) != 0)
      table_offset += padded(table++->bytes);
    const uintptr_t row = destination + offset - (piece->start - piece->base);
    memcpy(image + table_offset + (piece->pointer - table->start), &row, sizeof row);
  }
}

static void copy_to_device(const tdp_job *job, const tdp_pieces *pieces, char *device, size_t bytes) {
  char *image = pieces->count > 1 ? allocate_on_host(&job->call, bytes) : NULL;
  if (image)
    build_image(pieces, image, (uintptr_t)device);
  else
    bytes = pieces->at->bytes;
  const double started = tdp_start_clock(job->timing);
  tdp_timed_copy(&job->call, TDP_TO_TARGET, pieces->at->item->name, device, image ? image : (char *)pieces->at->start,
                 bytes);
  tdp_time_transfer(job->timing, started, TDP_TO_TARGET, bytes);
  free(image);
}

void tdp_make_own_copy(const tdp_job *job, tdp_item *item, bool is_on_host) {
  tdp_pieces pieces = {0};
  size_t bytes = 0;
  tdp_add_pieces(&job->call, &pieces, item);
  for (size_t i = 0; i < pieces.count; i++) bytes += padded(pieces.at[i].bytes);
  if (bytes > 0) {
    char *copy;
    if (is_on_host) {
      item->state = copy = allocate_on_host(&job->call, bytes);
      build_image(&pieces, copy, (uintptr_t)copy);
    } else {
      tdp_storage *storage = item->state = tdp_take_storage(&job->call, item->name, bytes);
      copy_to_device(job, &pieces, copy = storage->memory, bytes);
    }
    item->device = (void *)((uintptr_t)copy - (pieces.at->start - pieces.at->base));
  }
  free(pieces.at);
}

void tdp_drop_own_copy(const tdp_job *job, tdp_item *item, bool is_on_host) {
  if (is_on_host)
    free(item->state);
  else if (item->state)
    tdp_return_storage(&job->call, item->state);
}

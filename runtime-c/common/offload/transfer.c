#include "transfer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/checking.h"
#include "common/profile/profile.h"

/* A longer run takes longer to gather on the host than a copy of its own takes to start. */
enum { LONGEST_GATHERED_RUN = 64 << 10, MOST_GATHERED_BYTES = 4 << 20 };

static void copy(const tdp_transfer *transfer, const char *variables, void *host, char *device, size_t bytes,
                 size_t rows, size_t pitch) {
  const tdp_job *job = transfer->job;
  void *to = transfer->direction == TDP_TO_TARGET ? device : host;
  const void *from = transfer->direction == TDP_TO_TARGET ? host : device;
  const int64_t profiled = tdp_start_work(&job->call);
  const double started = tdp_start_clock(job->timing);
  if (rows == 1)
    tdp_device_copy(&job->call, to, from, bytes);
  else
    tdp_device_copy_rows(&job->call, to, pitch, from, pitch, bytes, rows);
  tdp_time_transfer(job->timing, started, transfer->direction, bytes * rows);
  tdp_end_work(&job->call, profiled, tdp_kind_of_copy(transfer->direction), variables, bytes * rows);
}

/* Adds the variable at hand to those whose runs are waiting. */
static void name_run(tdp_transfer *transfer) {
  if (!tdp_is_profiling || !transfer->variable || transfer->variable == transfer->last_named) return;
  char *const names = transfer->variables;
  const size_t length = strlen(names), room = sizeof transfer->variables - length;
  if ((size_t)snprintf(names + length, room, "%s%s", length ? ", " : "", transfer->variable) >= room)
    strcpy(names + sizeof transfer->variables - sizeof "...", "...");
  transfer->last_named = transfer->variable;
}

static void note_copied(const tdp_transfer *transfer, uintptr_t host, const char *device, size_t bytes) {
  const int manner = transfer->job->flags & TDP_ASYNC ? TDP_COPIED_IN_QUEUE : TDP_COPIED_BY_CLAUSE;
  TDP_CHECK(copied(&transfer->job->call, transfer->direction, (void *)host, device, bytes, manner));
}

/* The next attached pointer that lies wholly in a run, from `from` on. */
static const tdp_attachment *next_attachment(const tdp_transfer *transfer, tdp_host_run run, uintptr_t from) {
  return tdp_first_attachment(transfer->job->table, from, run.start + run.bytes + 1 - sizeof(void *));
}

static void gather(const tdp_transfer *transfer, tdp_host_run run, char *image) {
  memcpy(image, (void *)run.start, run.bytes);
  for (const tdp_attachment *it = next_attachment(transfer, run, run.start); it;
       it = next_attachment(transfer, run, it->node.key + 1))
    memcpy(image + (it->node.key - run.start), &it->value, sizeof it->value);
}

static void scatter(const tdp_transfer *transfer, tdp_host_run run, const char *image) {
  for (uintptr_t from = run.start; from < run.start + run.bytes;) {
    const tdp_attachment *attachment = next_attachment(transfer, run, from);
    const uintptr_t end = attachment ? attachment->node.key : run.start + run.bytes;
    memcpy((void *)from, image + (from - run.start), end - from);
    from = end + sizeof(void *);
  }
}

static void flush(tdp_transfer *transfer) {
  const tdp_host_run *runs = transfer->runs;
  if (transfer->count == 1 && !next_attachment(transfer, runs[0], runs[0].start)) {
    copy(transfer, transfer->variables, (void *)runs[0].start, transfer->device, transfer->bytes, 1, 0);
  } else if (transfer->count > 0) {
    char *image = tdp_resize(&transfer->job->call, NULL, transfer->bytes), *next = image;
    if (transfer->direction == TDP_FROM_TARGET)
      copy(transfer, transfer->variables, image, transfer->device, transfer->bytes, 1, 0);
    for (size_t i = 0; i < transfer->count; next += runs[i++].bytes) {
      if (transfer->direction == TDP_TO_TARGET)
        gather(transfer, runs[i], next);
      else
        scatter(transfer, runs[i], next);
    }
    if (transfer->direction == TDP_TO_TARGET)
      copy(transfer, transfer->variables, image, transfer->device, transfer->bytes, 1, 0);
    free(image);
  }
  for (size_t i = 0, offset = 0; TDP_IS_CHECKED && i < transfer->count; offset += runs[i++].bytes)
    note_copied(transfer, runs[i].start, transfer->device + offset, runs[i].bytes);
  transfer->count = transfer->bytes = 0;
  transfer->variables[0] = '\0';
  transfer->last_named = NULL;
}

void tdp_transfer_range(tdp_transfer *transfer, const tdp_mapping *mapping, uintptr_t start, size_t bytes) {
  const void *allocation = mapping->storage ? (const void *)mapping->storage : mapping;
  char *device = tdp_on_device(mapping, start);
  TDP_CHECK(host_side(&transfer->job->call, (void *)start, bytes, NULL));
  if (transfer->count > 0) {
    tdp_host_run *last = &transfer->runs[transfer->count - 1];
    const bool follows = allocation == transfer->allocation && device == transfer->device + transfer->bytes;
    if (follows && transfer->count == 1 && start == last->start + last->bytes) {
      transfer->bytes = last->bytes += bytes;
      name_run(transfer);
      return;
    }
    if (!follows || bytes > LONGEST_GATHERED_RUN || transfer->bytes + bytes > MOST_GATHERED_BYTES) flush(transfer);
  }
  if (transfer->count == 0) {
    transfer->allocation = allocation;
    transfer->device = device;
  }
  if (transfer->count == transfer->capacity) {
    transfer->capacity = transfer->capacity ? 2 * transfer->capacity : 4;
    transfer->runs = tdp_resize(&transfer->job->call, transfer->runs, transfer->capacity * sizeof *transfer->runs);
  }
  transfer->runs[transfer->count++] = (tdp_host_run){start, bytes};
  transfer->bytes += bytes;
  name_run(transfer);
}

typedef struct {
  tdp_transfer *transfer;
  const tdp_mapping *mapping;
} piece_transfer;

static void transfer_runs(void *context, uintptr_t start, size_t bytes, size_t rows, size_t pitch) {
  const piece_transfer *piece = context;
  const tdp_mapping *mapping = piece->mapping;
  const tdp_host_run hull = {start, (rows - 1) * pitch + bytes};
  if (!TDP_IS_CHECKED && rows > 1 && bytes <= pitch && tdp_holds(mapping, start, hull.bytes) &&
      !next_attachment(piece->transfer, hull, start)) {
    copy(piece->transfer, piece->transfer->variable, (void *)start, tdp_on_device(mapping, start), bytes, rows, pitch);
    return;
  }
  for (const uintptr_t limit = mapping->start + mapping->bytes; rows > 0; rows--, start += pitch) {
    const uintptr_t first = start > mapping->start ? start : mapping->start;
    const uintptr_t end = start + bytes < limit ? start + bytes : limit;
    if (first < end) tdp_transfer_range(piece->transfer, mapping, first, end - first);
  }
}

void tdp_transfer_piece(tdp_transfer *transfer, const tdp_piece *piece) {
  transfer->variable = piece->item->name;
  tdp_each_run(piece, transfer_runs, &(piece_transfer){transfer, piece->mapping});
}

void tdp_finish_transfer(tdp_transfer *transfer) {
  flush(transfer);
  free(transfer->runs);
}

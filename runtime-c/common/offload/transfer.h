/* Copies between the host and mappings. Small runs that are neighbours on the device travel together,
 * and each side keeps its own value of an attached pointer. */
#ifndef TDP_OFFLOAD_TRANSFER_H
#define TDP_OFFLOAD_TRANSFER_H

#include "data.h"

typedef struct {
  uintptr_t start;
  size_t bytes;
} tdp_host_run;

/* Start with a job, a direction and zeros. */
typedef struct {
  const tdp_job *job;
  tdp_direction direction;
  const void *allocation; /* one copy cannot span two */
  char *device;           /* where the waiting runs lie, one after another */
  size_t bytes;
  tdp_host_run *runs;
  size_t count, capacity;
  char variables[80]; /* for the profiler, the names of those that the waiting runs belong to */
  const char *variable, *last_named;
} tdp_transfer;

void tdp_transfer_range(tdp_transfer *transfer, const tdp_mapping *mapping, uintptr_t start, size_t bytes);

/* The elements of a piece, as far as its mapping holds them. */
void tdp_transfer_piece(tdp_transfer *transfer, const tdp_piece *piece);

void tdp_finish_transfer(tdp_transfer *transfer);

#endif

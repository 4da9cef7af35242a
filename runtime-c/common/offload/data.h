/* What data clauses do. The construct's device is current, and its table is locked. */
#ifndef TDP_OFFLOAD_DATA_H
#define TDP_OFFLOAD_DATA_H

#include "sections.h"
#include "timing.h"

/* The work of one directive or routine. */
typedef struct {
  tdp_call call;
  tdp_table *table;
  tdp_timing *timing;
  int flags; /* the construct's */
  bool is_structured;
} tdp_job;

/* OpenMP has only one count, which `exit data` can take to zero inside a region. */
static inline long *tdp_count_of(const tdp_job *job, tdp_mapping *mapping) {
  return job->is_structured && !(job->flags & TDP_OPENMP) ? &mapping->structured : &mapping->dynamic;
}

static inline bool tdp_is_unused(const tdp_mapping *mapping) {
  return mapping->structured == 0 && mapping->dynamic == 0 && !mapping->is_permanent;
}

/* For separate memory. A region unmaps the pieces that it mapped, whatever its pointers hold by then.
 * Mapping sets each item's `device`, and its `state` to a host address in its mapping, if it has one. */
void tdp_map(const tdp_job *job, tdp_pieces *pieces);
void tdp_unmap(const tdp_job *job, tdp_pieces *pieces);
void tdp_refresh(const tdp_job *job, tdp_pieces *pieces);

/* Makes mappings for the pieces that are absent and may be created. */
void tdp_create_mappings(const tdp_job *job, tdp_pieces *pieces);

/* For shared memory, where the table only records extents. */
void tdp_share(const tdp_job *job, tdp_item *items, int count);
void tdp_unshare(const tdp_job *job, tdp_item *items, int count);

/* For TDP_OWN_COPY items, which the functions above pass over. These need no table. */
void tdp_make_own_copy(const tdp_job *job, tdp_item *item, bool is_on_host);
void tdp_drop_own_copy(const tdp_job *job, tdp_item *item, bool is_on_host);

#endif

/* Host memory that a copy has paired with target memory. A byte of either side is in one pair at most: the latest. */
#ifndef TDP_CHECK_MIRRORS_H
#define TDP_CHECK_MIRRORS_H

#include "regions.h"

typedef struct tdp_mirror {
  tdp_node host, target; /* their keys are the two starts */
  size_t bytes;
  tdp_region *region;    /* null once that is freed. The mirror then stays only for one of the last two */
  const char *name;
  tdp_call copy;
  bool may_hold_poison;
  uint64_t due;          /* the number of waits that must have happened before the host may use it */
} tdp_mirror;

/* How often the program has waited for its queues. */
extern uint64_t tdp_waits;

tdp_mirror *tdp_add_mirror(const tdp_call *copy, uintptr_t host, tdp_region *region, uintptr_t target, size_t bytes);

/* The first that ends after this address of the host, and the last that does not. */
tdp_mirror *tdp_mirror_from(uintptr_t host);
tdp_mirror *tdp_mirror_before(uintptr_t host);

tdp_mirror *tdp_mirror_of_target(uintptr_t target);

/* For memory that has been freed. The first takes the lock itself. */
void tdp_forget_host_range(uintptr_t start, size_t bytes);
void tdp_forget_region(const tdp_region *region);

#endif

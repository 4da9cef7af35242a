/* The table of live allocations and target variables, by which pointers are checked. */
#ifndef TDP_BLOCKS_H
#define TDP_BLOCKS_H

#include <stdint.h>

#include "device.h"

typedef struct {
  uintptr_t start;
  size_t bytes;
  tdp_memory_kind kind;
  tdp_call origin;    /* the call that allocated it, or only a variable's name */
  const void *symbol; /* a variable's device symbol */
  int device;         /* whose target memory it is. tdp_add_block takes the current one */
  bool is_part;       /* of a segmented array */
} tdp_block;

/* Like tdp_device_allocate, but frees the runtime's spare memory before it gives up. */
void *tdp_try_allocating(const tdp_call *call, tdp_memory_kind kind, size_t bytes);

/* Set once there may be spare memory, so that only programs with directives link the code that keeps it. */
extern void (*tdp_free_spare_memory)(const tdp_call *call);

void tdp_add_block(const tdp_block *block);

/* Finds the block that holds an address. */
bool tdp_find_block(const void *address, tdp_block *found);

/* Removes the allocation that starts at an address, if there is one. */
bool tdp_take_allocation(const void *address, tdp_block *taken);

/* Checks the host side of a copy. `target` is the other side, or null. */
void tdp_require_host(const tdp_call *call, const void *host, size_t bytes, const void *target);

/* Checks the target side of a copy, and gives the address to copy to or from. Like memcpy, a copy
 * takes ordinary host memory too. */
void *tdp_copy_range(const tdp_call *call, const void *target, size_t bytes);

/* Likewise for a range that kernels must be able to reach. */
void *tdp_target_range(const tdp_call *call, const void *target, size_t bytes);

#endif

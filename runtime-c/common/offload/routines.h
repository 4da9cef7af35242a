/* What the library routines of OpenACC and OpenMP share. `device` may be TDP_HOST, and need not be current. */
#ifndef TDP_OFFLOAD_ROUTINES_H
#define TDP_OFFLOAD_ROUTINES_H

#include "devices.h"

/* The call of the routine `name`, with its place if the macro in openacc.h noted one. Once for each call. */
tdp_call tdp_take_call(const char *name);

/* Null if `bytes` is 0, or if there is not enough memory. */
void *tdp_allocate_on(const tdp_call *call, int device, size_t bytes);
void tdp_free_on(const tdp_call *call, int device, void *memory);

tdp_device_facts tdp_facts_of(const tdp_call *call, int device);

/* Copies `rows` runs of `bytes` each, which lie `pitch` apart on each side. */
typedef struct {
  int device;
  const void *address;
  size_t pitch;
} tdp_side;

void tdp_copy_between(const tdp_call *call, tdp_side to, tdp_side from, size_t bytes, size_t rows);

/* The device's address for host data if all of it is present, and else null. The reverse is likewise. */
void *tdp_mapped_address(const tdp_call *call, int device, const void *host, size_t bytes);
void *tdp_unmapped_address(int device, const void *address);

/* These make and remove a mapping to the program's own device memory. They give what went wrong, or null. */
const char *tdp_associate(const tdp_call *call, int device, const void *host, const void *memory, size_t bytes);
const char *tdp_disassociate(const tdp_call *call, int device, const void *host);

#endif

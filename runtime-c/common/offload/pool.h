/* Target memory that the runtime owns. Regions come and go often, so what they free is kept for a while. */
#ifndef TDP_OFFLOAD_POOL_H
#define TDP_OFFLOAD_POOL_H

#include "target.h"

typedef struct {
  char *memory;
  size_t capacity;
  int device;
  size_t users; /* the mappings that lie in it */
} tdp_storage;

/* Memory on the current device, which is entered in the table of blocks. `name` says what it is for. */
tdp_storage *tdp_take_storage(const tdp_call *call, const char *name, size_t bytes);

/* A running kernel may still use it, since whatever uses it next comes later in the same queue. */
void tdp_return_storage(const tdp_call *call, tdp_storage *storage);

/* Frees all that is kept. */
void tdp_empty_pool(const tdp_call *call);

#endif

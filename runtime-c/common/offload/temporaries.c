/* Each thread's stack of working memory. Entries are allocations of their own, which the pool makes cheap,
 * so that a launch can tell them from one another. */
#include <stdlib.h>

#include "common/profile/profile.h"
#include "devices.h"

typedef struct temporary {
  struct temporary *below;
  void *memory;
  tdp_storage *storage; /* null for a scalar that kernels use in place */
} temporary;

static __thread temporary *top;

static void *push(const tdp_call *call, void *memory, tdp_storage *storage) {
  temporary *entry = tdp_resize(call, NULL, sizeof *entry);
  *entry = (temporary){top, memory, storage};
  top = entry;
  return memory;
}

/* Few sizes, so that the pool has the next one even if a loop's length keeps changing. */
static size_t size_class(size_t bytes) {
  size_t step = 256;
  while (step < bytes / 8) step *= 2;
  return bytes ? (bytes + step - 1) / step * step : step;
}

void *tdp_temporary(size_t bytes) {
  const tdp_call call = tdp_running_call();
  tdp_storage *storage = tdp_take_storage(&call, "private copies", size_class(tdp_product(&call, bytes, 1)));
  return push(&call, storage->memory, storage);
}

void tdp_release(const volatile void *memory) {
  const tdp_call call = tdp_running_call();
  const temporary *last = top;
  while (last && last->memory != memory) last = last->below;
  /* The release of an earlier one may have taken it already. */
  if (!last) return;
  for (const temporary *end = last->below; top != end;) {
    temporary *entry = top;
    top = entry->below;
    if (entry->storage) tdp_return_storage(&call, entry->storage);
    free(entry);
  }
}

void *tdp_lend(void *variable, size_t size) {
  const tdp_call call = tdp_running_call();
  if (tdp_device_shares_memory) return push(&call, variable, NULL);
  void *lent = tdp_temporary(size);
  if (size) tdp_timed_copy(&call, TDP_TO_TARGET, NULL, lent, variable, size);
  return lent;
}

void tdp_take_back(void *variable, void *lent, size_t size) {
  const tdp_call call = tdp_running_call();
  if (size && lent != variable) tdp_timed_copy(&call, TDP_FROM_TARGET, NULL, variable, lent, size);
  tdp_release(lent);
}

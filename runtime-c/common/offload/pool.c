#include "pool.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "common/blocks.h"
#include "common/checking.h"

enum { MOST_KEPT = 64, MOST_KEPT_BYTES = 1 << 30 };

/* The oldest comes first. */
static tdp_storage *kept[MOST_KEPT];
static size_t kept_count, kept_bytes;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static tdp_storage *withdraw(size_t index) {
  tdp_storage *storage = kept[index];
  memmove(kept + index, kept + index + 1, (--kept_count - index) * sizeof *kept);
  kept_bytes -= storage->capacity;
  return storage;
}

static tdp_storage *reuse(int device, size_t bytes) {
  tdp_storage *found = NULL;
  pthread_mutex_lock(&lock);
  for (size_t i = kept_count; i-- > 0 && !found;)
    if (kept[i]->device == device && kept[i]->capacity >= bytes && kept[i]->capacity - bytes <= bytes / 4)
      found = withdraw(i);
  pthread_mutex_unlock(&lock);
  return found;
}

/* Freeing can fail, so it is never done under the lock. */
static void discard(const tdp_call *call, tdp_storage *storage) {
  tdp_device_free(call, TDP_TARGET_MEMORY, storage->memory);
  free(storage);
}

void tdp_empty_pool(const tdp_call *call) {
  for (;;) {
    pthread_mutex_lock(&lock);
    tdp_storage *oldest = kept_count ? withdraw(0) : NULL;
    pthread_mutex_unlock(&lock);
    if (!oldest) return;
    discard(call, oldest);
  }
}

tdp_storage *tdp_take_storage(const tdp_call *call, const char *name, size_t bytes) {
  const int device = tdp_device_current(call);
  tdp_storage *storage = reuse(device, bytes);
  if (!storage) {
    __atomic_store_n(&tdp_free_spare_memory, tdp_empty_pool, __ATOMIC_RELAXED);
    /* An atomic operation on the last byte takes the whole word around it. */
    char *memory = tdp_try_allocating(call, TDP_TARGET_MEMORY, TDP_IS_CHECKED ? bytes : (bytes + 3) / 4 * 4);
    if (!memory)
      tdp_fail(call, "cannot allocate %zu bytes (%.1f GiB) for `%s`: the device is out of memory", bytes,
               (double)bytes / (1 << 30), name);
    storage = tdp_resize(call, NULL, sizeof *storage);
    *storage = (tdp_storage){memory, bytes, device, 0};
    TDP_CHECK(mapped(memory, name, 0, false));
  }
  tdp_add_block(
      &(tdp_block){.start = (uintptr_t)storage->memory, .bytes = bytes, .kind = TDP_TARGET_MEMORY, .origin = *call});
  return storage;
}

void tdp_return_storage(const tdp_call *call, tdp_storage *storage) {
  tdp_block block;
  if (!tdp_take_allocation(storage->memory, &block))
    tdp_fail(call, "the program has freed the device's copy of mapped data, at %p", (void *)storage->memory);
  if (TDP_IS_CHECKED || storage->capacity > MOST_KEPT_BYTES) {
    discard(call, storage);
    return;
  }
  for (;;) {
    pthread_mutex_lock(&lock);
    const bool fits = kept_count < MOST_KEPT && kept_bytes + storage->capacity <= MOST_KEPT_BYTES;
    tdp_storage *oldest = fits ? NULL : withdraw(0);
    if (fits) {
      kept[kept_count++] = storage;
      kept_bytes += storage->capacity;
    }
    pthread_mutex_unlock(&lock);
    if (fits) return;
    discard(call, oldest);
  }
}

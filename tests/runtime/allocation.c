/* Every allocator: alignment, zeroing, empty requests, and freeing in any order. */
#include <stdint.h>

#include "check.h"

static const size_t sizes[] = {0, 1, 63, 64, 4097, (1 << 20) + 3};
static unsigned char bytes[(1 << 20) + 3];

static int is_aligned(const void *memory) { return memory && (uintptr_t)memory % 64 == 0; }

static int all_are(const unsigned char *memory, size_t size, int value) {
  for (size_t i = 0; i < size; i++)
    if (memory[i] != value) return 0;
  return 1;
}

static void check_target_memory(size_t size) {
  void *target;
  targetMalloc(&target, size);
  CHECK(is_aligned(target));
  memset(bytes, 0xa5, size);
  copyToTarget(target, bytes, size);
  targetFree(target); /* leaves dirty memory for the next allocation */

  targetCalloc(&target, size);
  CHECK(is_aligned(target));
  copyFromTarget(bytes, target, size);
  CHECK(all_are(bytes, size, 0));
  targetFree(target);
}

static void check_memory_that_the_host_may_touch(size_t size) {
  void *unified, *host;
  targetMallocUnified(&unified, size);
  targetMallocHost(&host, size);
  CHECK(is_aligned(unified) && is_aligned(host) && unified != host);
  memset(unified, 7, size);
  copyFromTarget(host, unified, size);
  CHECK(all_are(host, size, 7));
  targetFree(unified);
  targetFree(host);

  targetCallocUnified(&unified, size);
  CHECK(is_aligned(unified) && all_are(unified, size, 0));
  targetFree(unified);
}

static void check_many_live_allocations(void) {
  enum { COUNT = 500, STEP = 7 };
  void *targets[COUNT];
  for (int i = 0; i < COUNT; i++) targets[i] = on_target(&i, sizeof i);
  for (int k = 0; k < COUNT; k++) {
    int value, i = k * STEP % COUNT;
    copyFromTarget(&value, targets[i], sizeof value);
    CHECK(value == i);
    targetFree(targets[i]);
  }
}

int main(void) {
  for (size_t i = 0; i < LENGTH(sizes); i++) {
    check_target_memory(sizes[i]);
    check_memory_that_the_host_may_touch(sizes[i]);
  }
  check_many_live_allocations();
  targetFree(NULL);
  targetSynchronize();
  checkTargetError("after allocating");
  return pass();
}

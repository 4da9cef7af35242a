/* Target memory on the CPU is host memory, and a launch has finished when it returns. */
#define _DEFAULT_SOURCE
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "common/device.h"

/* They make the first touch of an array cheaper. It is only advice, so a failure does not matter. */
static void ask_for_huge_pages(void *memory, size_t bytes) {
#ifdef MADV_HUGEPAGE
  const uintptr_t page = 2 << 20, first = ((uintptr_t)memory + page - 1) & -page;
  const uintptr_t end = ((uintptr_t)memory + bytes) & -page;
  if (first < end) madvise((void *)first, end - first, MADV_HUGEPAGE);
#else
  (void)memory, (void)bytes;
#endif
}

void *tdp_device_allocate(const tdp_call *call, tdp_memory_kind kind, size_t bytes) {
  void *memory;
  (void)call, (void)kind;
  if (posix_memalign(&memory, 64, bytes) != 0) return NULL;
  ask_for_huge_pages(memory, bytes);
  return memory;
}

void tdp_device_free(const tdp_call *call, tdp_memory_kind kind, void *memory) {
  (void)call, (void)kind;
  free(memory);
}

bool tdp_device_can_reach(const tdp_call *call, const void *address) {
  (void)call, (void)address;
  return true;
}

void *tdp_device_symbol_address(const tdp_call *call, const void *symbol) {
  (void)call;
  return (void *)symbol;
}

void tdp_device_wait(const tdp_call *call) {
  (void)call;
}

const char *tdp_device_pending_error(const tdp_call *call) {
  (void)call;
  return NULL;
}

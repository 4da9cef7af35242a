/* Target memory on the CPU is host memory, and a launch has finished when it returns. */
#define _POSIX_C_SOURCE 200809L
#include <stdlib.h>

#include "common/device.h"

void *tdp_device_allocate(const tdp_call *call, tdp_memory_kind kind, size_t bytes) {
  void *memory;
  (void)call, (void)kind;
  return posix_memalign(&memory, 64, bytes) == 0 ? memory : NULL;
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

#include "routines.h"

#include <stdlib.h>
#include <string.h>

#include "common/profile/profile.h"

#include "common/blocks.h"
#include "common/checking.h"
#include "openacc.h"

/* A stack, since one call may be an argument of another. Its oldest entries are overwritten. */
enum { DEEPEST_CALL = 4 };
static __thread tdp_call noted_calls[DEEPEST_CALL];
static __thread unsigned depth;

void tdp_note_call(const char *name, const char *file, int line) {
  noted_calls[++depth % DEEPEST_CALL] = (tdp_call){name, file, line};
}

tdp_call tdp_take_call(const char *name) {
  tdp_call *top = &noted_calls[depth % DEEPEST_CALL];
  if (!top->name || strcmp(top->name, name) != 0) return (tdp_call){name, NULL, 0};
  top->name = NULL;
  depth--;
  return (tdp_call){name, top->file, top->line};
}

/* The host's free memory changes only when pages are touched, so allocations are counted here. */
static size_t allocated_bytes;

void *tdp_allocate_on(const tdp_call *call, int device, size_t bytes) {
  if (bytes == 0 || bytes > PTRDIFF_MAX) return NULL;
  if (device == TDP_HOST) return malloc(bytes);
  const int previous = tdp_switch_device(call, device);
  void *memory = tdp_try_allocating(call, TDP_TARGET_MEMORY, bytes);
  tdp_switch_device(call, previous);
  if (!memory) return NULL;
  tdp_add_block(&(tdp_block){.start = (uintptr_t)memory, .bytes = bytes, .kind = TDP_TARGET_MEMORY, .origin = *call});
  __atomic_fetch_add(&allocated_bytes, bytes, __ATOMIC_RELAXED);
  return memory;
}

static void require_unmapped(const tdp_call *call, int device, void *memory) {
  tdp_table *table = tdp_lock_table(device);
  tdp_mapping *mapping = tdp_find_by_device(table, (uintptr_t)memory);
  if (mapping && !mapping->is_programs)
    tdp_fail(call, "%p is the device's copy of mapped data, which goes when that is unmapped", memory);
  if (mapping) tdp_remove_mapping(call, table, mapping);
  tdp_unlock_table(table);
}

void tdp_free_on(const tdp_call *call, int device, void *memory) {
  tdp_block block;
  if (!memory || (device != TDP_HOST && TDP_CHECK(free(call, memory)))) return;
  if (device != TDP_HOST) require_unmapped(call, device, memory);
  if (tdp_take_allocation(memory, &block)) {
    __atomic_fetch_sub(&allocated_bytes, block.bytes, __ATOMIC_RELAXED);
    tdp_device_free(call, block.kind, memory);
  } else if (device == TDP_HOST) {
    free(memory);
  } else {
    tdp_fail(call, "%p is not the start of an allocation on the device, or was already freed", memory);
  }
}

tdp_device_facts tdp_facts_of(const tdp_call *call, int device) {
  if (device == TDP_HOST) return (tdp_device_facts){0, 0, "host", "", ""};
  const int previous = tdp_switch_device(call, device);
  /* What the pool keeps is as good as free. */
  tdp_empty_pool(call);
  tdp_device_facts facts = tdp_device_describe(call);
  tdp_switch_device(call, previous);
  const size_t allocated = __atomic_load_n(&allocated_bytes, __ATOMIC_RELAXED);
  if (!tdp_device_is_gpu && allocated <= facts.free_memory) facts.free_memory -= allocated;
  return facts;
}

static void *checked_side(const tdp_call *call, tdp_side side, const char *what, size_t bytes, size_t rows) {
  tdp_require(call, side.address, what);
  if (side.device == TDP_HOST) return (void *)side.address;
  const int previous = tdp_switch_device(call, side.device);
  void *address = tdp_copy_range(call, side.address, (rows - 1) * side.pitch + bytes);
  /* A copy waits only for the current device. */
  if (side.device != previous) tdp_device_wait(call);
  tdp_switch_device(call, previous);
  return address;
}

void tdp_copy_between(const tdp_call *call, tdp_side to, tdp_side from, size_t bytes, size_t rows) {
  if (tdp_product(call, bytes, rows) == 0) return;
  if (to.device == TDP_HOST) TDP_CHECK(host_side(call, to.address, bytes, from.device == TDP_HOST ? NULL : from.address));
  if (from.device == TDP_HOST) TDP_CHECK(host_side(call, from.address, bytes, to.device == TDP_HOST ? NULL : to.address));
  char *destination = checked_side(call, to, "the destination", bytes, rows);
  const char *source = checked_side(call, from, "the source", bytes, rows);
  if (to.device == TDP_HOST && from.device == TDP_HOST) {
    for (size_t row = 0; row < rows; row++) memmove(destination + row * to.pitch, source + row * from.pitch, bytes);
    return;
  }
  const int previous = tdp_switch_device(call, to.device == TDP_HOST ? from.device : to.device);
  const int64_t started = tdp_start_work(call);
  if (rows == 1)
    tdp_device_copy(call, destination, source, bytes);
  else
    tdp_device_copy_rows(call, destination, to.pitch, source, from.pitch, bytes, rows);
  /* A copy within the device may not have ended when its call does. */
  if (to.device != TDP_HOST && from.device != TDP_HOST) tdp_device_wait(call);
  const tdp_work_kind kind =
      to.device == TDP_HOST ? TDP_COPY_OUT : from.device == TDP_HOST ? TDP_COPY_IN : TDP_COPY_ON_TARGET;
  tdp_end_work(call, started, kind, NULL, bytes * rows);
  tdp_switch_device(call, previous);
}

static bool is_hosts_memory(int device) {
  return device == TDP_HOST || tdp_device_shares_memory;
}

void *tdp_mapped_address(const tdp_call *call, int device, const void *host, size_t bytes) {
  if (!host || is_hosts_memory(device)) return (void *)host;
  const int previous = tdp_switch_device(call, device);
  tdp_table *table = tdp_open_table(device);
  const tdp_mapping *mapping = tdp_find_mapping(call, table, (uintptr_t)host, 1);
  void *address = NULL;
  if (mapping && bytes <= mapping->bytes && tdp_holds(mapping, (uintptr_t)host, bytes))
    address = tdp_on_device(mapping, (uintptr_t)host);
  else if (!mapping && tdp_is_target_memory(call, (uintptr_t)host, false))
    address = (void *)host;
  tdp_unlock_table(table);
  tdp_switch_device(call, previous);
  return address;
}

void *tdp_unmapped_address(int device, const void *address) {
  if (is_hosts_memory(device)) return (void *)address;
  tdp_table *table = tdp_lock_table(device);
  const tdp_mapping *mapping = tdp_find_by_device(table, (uintptr_t)address);
  const uintptr_t host = mapping ? mapping->start + ((uintptr_t)address - (uintptr_t)mapping->device) : 0;
  tdp_unlock_table(table);
  return (void *)host;
}

/* With shared memory, kernels go on using the host's data, and the program's memory stays apart from it. */
const char *tdp_associate(const tdp_call *call, int device, const void *host, const void *memory, size_t bytes) {
  if (!host || !memory) return "an address is NULL";
  if (bytes == 0 || is_hosts_memory(device)) return NULL;
  const int previous = tdp_switch_device(call, device);
  char *copy = tdp_target_range(call, memory, bytes);
  tdp_table *table = tdp_open_table(device);
  const tdp_mapping *old = tdp_find_mapping(call, table, (uintptr_t)host, bytes);
  const bool is_repeated = old && old->is_programs && old->start == (uintptr_t)host && old->device == copy;
  if (!old)
    tdp_add_mapping(table, &(tdp_mapping){.start = (uintptr_t)host,
                                          .bytes = bytes,
                                          .base = (uintptr_t)host,
                                          .device = copy,
                                          .is_permanent = true,
                                          .is_programs = true,
                                          .origin = *call});
  tdp_unlock_table(table);
  tdp_switch_device(call, previous);
  return old && !is_repeated ? "the data is already present on the device, wholly or in part" : NULL;
}

const char *tdp_disassociate(const tdp_call *call, int device, const void *host) {
  if (is_hosts_memory(device)) return NULL;
  const int previous = tdp_switch_device(call, device);
  tdp_table *table = tdp_open_table(device);
  tdp_mapping *mapping = tdp_find_mapping(call, table, (uintptr_t)host, 1);
  const char *fault = NULL;
  if (!mapping || !mapping->is_programs || mapping->start != (uintptr_t)host)
    fault = "the address is not one that was given to acc_map_data";
  else if (mapping->structured > 0)
    fault = "a data or compute construct is still using the data";
  else
    tdp_remove_mapping(call, table, mapping);
  tdp_unlock_table(table);
  tdp_switch_device(call, previous);
  return fault;
}

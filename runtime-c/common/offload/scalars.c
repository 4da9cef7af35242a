/* A region's questions about single addresses. */
#include <string.h>

#include "common/profile/profile.h"
#include "devices.h"

static int device_of_region(const tdp_call *call) {
  const tdp_construct *construct = tdp_running_construct();
  return construct ? construct->device_in_use : tdp_openacc_device(call, TDP_CURRENT_DEVICE);
}

/* The device's copy of all of a scalar, or null. */
static void *find_scalar(const tdp_call *call, const volatile void *host, size_t size) {
  const int device = device_of_region(call);
  if (device == TDP_HOST) return (void *)host;
  tdp_table *table = tdp_open_table(device);
  const tdp_mapping *mapping = tdp_find_mapping(call, table, (uintptr_t)host, size);
  void *copy = mapping && tdp_holds(mapping, (uintptr_t)host, size) ? tdp_on_device(mapping, (uintptr_t)host) : NULL;
  tdp_unlock_table(table);
  return copy;
}

void tdp_read_scalar(void *value, const volatile void *host, size_t size) {
  const tdp_call call = tdp_running_call();
  const void *copy = tdp_device_shares_memory ? NULL : find_scalar(&call, host, size);
  if (copy && copy != host)
    tdp_timed_copy(&call, TDP_FROM_TARGET, NULL, value, copy, size);
  else
    memmove(value, (const void *)host, size);
}

void tdp_write_scalar(const volatile void *host, const void *value, size_t size, int reaches_host) {
  const tdp_call call = tdp_running_call();
  void *copy = tdp_device_shares_memory && reaches_host ? NULL : find_scalar(&call, host, size);
  if (copy && copy != host)
    tdp_timed_copy(&call, TDP_TO_TARGET, NULL, copy, value, size);
  else if (copy || reaches_host)
    memmove((void *)host, value, size);
}

void *tdp_host_address(const volatile void *device) {
  if (tdp_device_shares_memory || !device) return (void *)device;
  const tdp_call call = tdp_running_call();
  const tdp_construct *construct = tdp_running_construct();
  /* An item's pointer may lie outside its mapping, and inside another. */
  for (int i = 0; construct && i < construct->count; i++)
    if (construct->items[i].device == device) return (void *)construct->items[i].base;

  const int number = device_of_region(&call);
  if (number == TDP_HOST) return (void *)device;
  tdp_table *table = tdp_open_table(number);
  const tdp_mapping *mapping = tdp_find_by_device(table, (uintptr_t)device);
  /* A loop may leave its pointer just past the end. */
  if (!mapping) mapping = tdp_find_by_device(table, (uintptr_t)device - 1);
  const uintptr_t host = (uintptr_t)device + (mapping ? mapping->start - (uintptr_t)mapping->device : 0);
  tdp_unlock_table(table);
  return (void *)host;
}

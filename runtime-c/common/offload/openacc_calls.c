/* OpenACC's library routines. All queues are one queue, so an `_async` routine does its work at once. */
#include "openacc.h"

#include "common/checking.h"
#include "routines.h"

#define THIS_CALL tdp_take_call(__func__)

static int current_device(const tdp_call *call) {
  return tdp_openacc_device(call, TDP_CURRENT_DEVICE);
}

int acc_get_num_devices(acc_device_t type) {
  if (type == acc_device_none) return 0;
  if (tdp_is_targets_type(type)) return tdp_device_count();
  return type == acc_device_host || type == acc_device_default || type == acc_device_current;
}

void acc_set_device_type(acc_device_t type) {
  const tdp_call call = THIS_CALL;
  tdp_choose_device(&call, type, TDP_CURRENT_DEVICE);
}

acc_device_t acc_get_device_type(void) {
  return tdp_current_type();
}

void acc_set_device_num(int number, acc_device_t type) {
  const tdp_call call = THIS_CALL;
  tdp_choose_device(&call, type, number < 0 ? -1 : number);
}

int acc_get_device_num(acc_device_t type) {
  const tdp_call call = THIS_CALL;
  if (acc_get_num_devices(type) == 0) return -1;
  if (!tdp_is_targets_type(type)) return 0;
  const int device = current_device(&call);
  return device == TDP_HOST ? tdp_device_current(&call) : device;
}

static tdp_device_facts facts_of(tdp_call call, int number, acc_device_t type) {
  if (number < 0 || number >= acc_get_num_devices(type)) return (tdp_device_facts){0};
  return tdp_facts_of(&call, tdp_is_targets_type(type) ? number : TDP_HOST);
}

size_t acc_get_property(int number, acc_device_t type, acc_device_property_t property) {
  const tdp_device_facts facts = facts_of(THIS_CALL, number, type);
  if (property == acc_property_shared_memory_support)
    return facts.name && (tdp_device_shares_memory || !tdp_is_targets_type(type));
  return property == acc_property_memory ? facts.memory : property == acc_property_free_memory ? facts.free_memory : 0;
}

const char *acc_get_property_string(int number, acc_device_t type, acc_device_property_t property) {
  const tdp_device_facts facts = facts_of(THIS_CALL, number, type);
  if (property == acc_property_name) return facts.name;
  return property == acc_property_vendor ? facts.vendor : property == acc_property_driver ? facts.driver : NULL;
}

void acc_init(acc_device_t type) {
  const tdp_call call = THIS_CALL;
  tdp_start_device(&call, type, TDP_CURRENT_DEVICE);
}

void acc_init_device(int number, acc_device_t type) {
  const tdp_call call = THIS_CALL;
  tdp_start_device(&call, type, number);
}

void acc_shutdown(acc_device_t type) {
  const tdp_call call = THIS_CALL;
  tdp_stop_device(&call, type, TDP_CURRENT_DEVICE);
}

void acc_shutdown_device(int number, acc_device_t type) {
  const tdp_call call = THIS_CALL;
  tdp_stop_device(&call, type, number);
}

int acc_on_device(acc_device_t type) {
  if (tdp_device_is_gpu && tdp_device_of_caller() != TDP_HOST) return type == acc_device_not_host || type == acc_device_nvidia;
  return type == acc_device_host;
}

int acc_get_default_async(void) {
  return tdp_default_queue();
}

void acc_set_default_async(int queue) {
  tdp_set_default_queue(queue);
}

#define UNUSED __attribute__((unused))
#define QUEUE int queue UNUSED
#define OTHER_QUEUE int other_queue UNUSED
#define DEVICE int device UNUSED

#define DEFINE_TEST(name, ...) \
  int name(__VA_ARGS__) { return tdp_are_queues_empty(&(tdp_call){#name, NULL, 0}, false); }
DEFINE_TEST(acc_async_test, QUEUE)
DEFINE_TEST(acc_async_test_device, QUEUE, DEVICE)
DEFINE_TEST(acc_async_test_all, void)
DEFINE_TEST(acc_async_test_all_device, DEVICE)

#define DEFINE_WAIT(name, ...) \
  void name(__VA_ARGS__) { tdp_are_queues_empty(&(tdp_call){#name, NULL, 0}, true); }
#define DEFINE_WAIT_FOR_ONE(name, ...) \
  void name(__VA_ARGS__) { \
    TDP_CHECK(next_wait_is_for(queue)); \
    tdp_are_queues_empty(&(tdp_call){#name, NULL, 0}, true); \
  }
DEFINE_WAIT_FOR_ONE(acc_wait, QUEUE)
DEFINE_WAIT_FOR_ONE(acc_wait_device, QUEUE, DEVICE)
DEFINE_WAIT(acc_wait_all, void)
DEFINE_WAIT(acc_wait_all_device, DEVICE)
DEFINE_WAIT_FOR_ONE(acc_async_wait, QUEUE)
DEFINE_WAIT(acc_async_wait_all, void)

/* Later work follows earlier work anyway. Only the host, as acc_async_sync, has to wait. */
#define DEFINE_QUEUED_WAIT(name, ...) \
  void name(__VA_ARGS__) { \
    TDP_CHECK(waited_in(queue)); \
    if (queue == acc_async_sync) tdp_are_queues_empty(&(tdp_call){#name, NULL, 0}, true); \
  }
DEFINE_QUEUED_WAIT(acc_wait_async, OTHER_QUEUE, QUEUE)
DEFINE_QUEUED_WAIT(acc_wait_device_async, OTHER_QUEUE, QUEUE, DEVICE)
DEFINE_QUEUED_WAIT(acc_wait_all_async, QUEUE)
DEFINE_QUEUED_WAIT(acc_wait_all_device_async, QUEUE, DEVICE)

int acc_wait_any(int count, int queues[]) {
  acc_wait_all();
  for (int i = 0; i < count; i++)
    if (queues[i] != acc_async_sync) return i;
  return -1;
}

int acc_wait_any_device(int count, int queues[], DEVICE) {
  return acc_wait_any(count, queues);
}

void *acc_malloc(size_t bytes) {
  const tdp_call call = THIS_CALL;
  return tdp_allocate_on(&call, current_device(&call), bytes);
}

void acc_free(void *memory) {
  const tdp_call call = THIS_CALL;
  if (memory) tdp_free_on(&call, current_device(&call), memory);
}

/* Runs the directive that a routine stands for. */
static void *run(tdp_call call, void directive(tdp_construct *), tdp_item item) {
  tdp_product(&call, item.dimensions[0].stride, 1);
  directive(&(tdp_construct){.directive = call.name,
                             .file = call.file,
                             .line = call.line,
                             .is_wanted = true,
                             .device = TDP_CURRENT_DEVICE,
                             .count = 1,
                             .items = &item});
  /* With nothing to map, the item has only been looked up. */
  return item.dimensions[0].stride || item.state || tdp_device_shares_memory ? item.device : NULL;
}

#define RUN_ON_DATA(directive, what) \
  run(THIS_CALL, directive, (tdp_item){.action = what, .base = host, .rank = 1, .dimensions = {{0, 1, bytes, 0}}})

#define DEFINE_ENTRY(name, action) \
  void *name(void *host, size_t bytes) { return RUN_ON_DATA(tdp_enter_data, action); }
DEFINE_ENTRY(acc_copyin, TDP_IN)
DEFINE_ENTRY(acc_pcopyin, TDP_IN)
DEFINE_ENTRY(acc_present_or_copyin, TDP_IN)
DEFINE_ENTRY(acc_create, TDP_CREATE)
DEFINE_ENTRY(acc_pcreate, TDP_CREATE)
DEFINE_ENTRY(acc_present_or_create, TDP_CREATE)

void acc_copyin_async(void *host, size_t bytes, QUEUE) {
  RUN_ON_DATA(tdp_enter_data, TDP_IN);
}

void acc_create_async(void *host, size_t bytes, QUEUE) {
  RUN_ON_DATA(tdp_enter_data, TDP_CREATE);
}

#define DEFINE_DATA_PAIR(name, directive, action) \
  void name(void *host, size_t bytes) { RUN_ON_DATA(directive, action); } \
  void name##_async(void *host, size_t bytes, QUEUE) { \
    TDP_CHECK(routine_is_in(queue)); \
    RUN_ON_DATA(directive, action); \
    TDP_CHECK(routine_is_in(acc_async_sync)); \
  }
DEFINE_DATA_PAIR(acc_copyout, tdp_exit_data, TDP_OUT)
DEFINE_DATA_PAIR(acc_copyout_finalize, tdp_exit_data, TDP_OUT | TDP_FINALIZE)
DEFINE_DATA_PAIR(acc_delete, tdp_exit_data, 0)
DEFINE_DATA_PAIR(acc_delete_finalize, tdp_exit_data, TDP_FINALIZE)
DEFINE_DATA_PAIR(acc_update_device, tdp_update, TDP_IN)
DEFINE_DATA_PAIR(acc_update_self, tdp_update, TDP_OUT)
DEFINE_DATA_PAIR(acc_update_host, tdp_update, TDP_OUT)

#define RUN_ON_POINTER(directive, what) run(THIS_CALL, directive, (tdp_item){.action = what, .pointer = pointer})
#define DEFINE_POINTER_PAIR(name, directive, action) \
  void name(void **pointer) { RUN_ON_POINTER(directive, action); } \
  void name##_async(void **pointer, QUEUE) { RUN_ON_POINTER(directive, action); }
DEFINE_POINTER_PAIR(acc_attach, tdp_enter_data, TDP_ATTACH)
DEFINE_POINTER_PAIR(acc_detach, tdp_exit_data, TDP_ATTACH)
DEFINE_POINTER_PAIR(acc_detach_finalize, tdp_exit_data, TDP_ATTACH | TDP_FINALIZE)

void acc_map_data(void *host, void *memory, size_t bytes) {
  const tdp_call call = THIS_CALL;
  const char *fault = bytes ? tdp_associate(&call, current_device(&call), host, memory, bytes) : NULL;
  if (fault) tdp_fail(&call, "%s", fault);
}

void acc_unmap_data(void *host) {
  const tdp_call call = THIS_CALL;
  const char *fault = host ? tdp_disassociate(&call, current_device(&call), host) : NULL;
  if (fault) tdp_fail(&call, "%s", fault);
}

void *acc_deviceptr(void *host) {
  const tdp_call call = THIS_CALL;
  return tdp_mapped_address(&call, current_device(&call), host, 1);
}

void *acc_hostptr(void *address) {
  const tdp_call call = THIS_CALL;
  return tdp_unmapped_address(current_device(&call), address);
}

int acc_is_present(void *host, size_t bytes) {
  const tdp_call call = THIS_CALL;
  return tdp_mapped_address(&call, current_device(&call), host, bytes) != NULL;
}

static void copy(tdp_call call, void *to, bool is_to_device, const void *from, bool is_from_device, size_t bytes) {
  const int device = current_device(&call);
  tdp_copy_between(&call, (tdp_side){is_to_device ? device : TDP_HOST, to, 0},
                   (tdp_side){is_from_device ? device : TDP_HOST, from, 0}, bytes, 1);
}

#define DEFINE_COPY_PAIR(name, is_to_device, is_from_device) \
  void name(void *to, void *from, size_t bytes) { copy(THIS_CALL, to, is_to_device, from, is_from_device, bytes); } \
  void name##_async(void *to, void *from, size_t bytes, QUEUE) { \
    copy(THIS_CALL, to, is_to_device, from, is_from_device, bytes); \
  }
DEFINE_COPY_PAIR(acc_memcpy_to_device, true, false)
DEFINE_COPY_PAIR(acc_memcpy_from_device, false, true)
DEFINE_COPY_PAIR(acc_memcpy_device, true, true)

static tdp_side present_side(const tdp_call *call, const char *what, void *host, size_t bytes, int number) {
  const int device = tdp_openacc_device(call, number);
  void *address = tdp_mapped_address(call, device, host, bytes);
  if (!address) tdp_fail(call, "the %s (%zu bytes at %p) is not present on device %d", what, bytes, host, number);
  return (tdp_side){device, address, 0};
}

static void copy_across(tdp_call call, void *to, void *from, size_t bytes, int to_device, int from_device) {
  if (bytes == 0) return;
  const tdp_side destination = present_side(&call, "destination", to, bytes, to_device);
  tdp_copy_between(&call, destination, present_side(&call, "source", from, bytes, from_device), bytes, 1);
}

void acc_memcpy_d2d(void *to, void *from, size_t bytes, int to_device, int from_device) {
  copy_across(THIS_CALL, to, from, bytes, to_device, from_device);
}

void acc_memcpy_d2d_async(void *to, void *from, size_t bytes, int to_device, int from_device, QUEUE) {
  copy_across(THIS_CALL, to, from, bytes, to_device, from_device);
}

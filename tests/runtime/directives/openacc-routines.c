/* OpenACC's routines, on any target, and from several threads. */
// flags: -pthread
#include <pthread.h>

#include "parts/lowered.h"

static void devices(void) {
  const acc_device_t type = acc_get_device_type();
  acc_init(type);
  for (int number = acc_get_num_devices(type) - 1; number >= 0; number--) {
    acc_set_device_num(number, type);
    CHECK(acc_get_device_num(type) == number && acc_get_property_string(number, type, acc_property_name));
  }
  CHECK(acc_get_num_devices(acc_device_host) == 1 && acc_get_num_devices(acc_device_radeon) == 0);
  CHECK(acc_get_property(0, type, acc_property_memory) >= acc_get_property(0, type, acc_property_free_memory));
  CHECK(acc_get_property(99, type, acc_property_memory) == 0 && acc_on_device(acc_device_host));
  CHECK(!acc_malloc(0) && !acc_malloc((size_t)1 << 62));
  checkTargetError("after a refusal");
}

static void each_device_has_its_own_copy(void) {
  const acc_device_t type = acc_get_device_type();
  const int last = acc_get_num_devices(type) - 1;
  int a = 1, b = 2;
  acc_set_device_num(last, type);
  acc_copyin(&a, sizeof a);
  acc_set_device_num(0, type);
  CHECK(acc_is_present(&a, sizeof a) == (last == 0));
  acc_create(&b, sizeof b);
  acc_memcpy_d2d(&b, &a, sizeof a, 0, last);
  acc_copyout(&b, sizeof b);
  CHECK(b == 1);
  acc_shutdown_device(last, type);
}

static void counts(void) {
  int a[2] = {1, 2};
  int *device = acc_pcopyin(a, sizeof a);
  CHECK(acc_create(a + 1, sizeof *a) == device + 1 && acc_hostptr(device + 1) == a + 1);
  poke(device, 0, 3);
  acc_copyout(a, sizeof a);
  CHECK(a[0] == (has_separate_memory() ? 1 : 3));
  acc_update_self_async(a, sizeof *a, 1);
  acc_wait(1);
  CHECK(a[0] == 3);
  acc_shutdown(acc_device_current);
  CHECK(acc_is_present(a, sizeof a) == !has_separate_memory());
  acc_delete(a, sizeof a);
}

static void own_memory(void) {
  int a[2] = {1, 2}, *memory = acc_malloc(2 * sizeof a);
  acc_map_data(a, memory + 2, sizeof a);
  acc_update_device(a, sizeof a);
  acc_delete(a, sizeof a);
  CHECK(acc_deviceptr(a) == (has_separate_memory() ? memory + 2 : a));
  acc_memcpy_device(memory, acc_deviceptr(a + 1), sizeof *a);
  acc_unmap_data(a);
  CHECK(peek(memory, 0) == 2);
  acc_free(memory);
}

__targetEntry__ void set(int *flag) {
  *flag = 1;
}

static void queues(void) {
  int *flag, awaited[] = {acc_async_sync, 4};
  targetCallocUnified((void **)&flag, sizeof *flag);
  tdp_construct *region = begin(CONSTRUCT(TDP_COMPUTE | TDP_ASYNC, POINTER(TDP_PRESENT, flag)));
  set __targetLaunch__(1)(region->items[0].device);
  tdp_end(region);
  while (!acc_async_test_all()) continue;
  CHECK(*flag == 1 && acc_wait_any(2, awaited) == 1 && acc_wait_any(1, awaited) == -1);
  targetFree(flag);
  acc_set_default_async(4);
  CHECK(acc_get_default_async() == 4);
  acc_set_default_async(acc_async_default);
  CHECK(acc_get_default_async() == 0);
}

static void *map_repeatedly(void *shared) {
  for (int i = 0; i < 300; i++) {
    int own = i;
    tdp_construct *region = begin(CONSTRUCT(TDP_COMPUTE, WHOLE(COPY, own), SECTION(TDP_IN, (int *)shared, 0, 1)));
    poke(region->items[0].device, 0, peek(region->items[0].device, 0) + peek(region->items[1].device, 0));
    tdp_release(tdp_temporary(i));
    tdp_end(region);
    CHECK(own == i + 5);
  }
  return NULL;
}

int main(void) {
  int shared = 5;
  pthread_t threads[3];
  devices();
  each_device_has_its_own_copy();
  counts();
  own_memory();
  queues();
  for (size_t i = 0; i < LENGTH(threads); i++) CHECK(pthread_create(&threads[i], NULL, map_repeatedly, &shared) == 0);
  for (size_t i = 0; i < LENGTH(threads); i++) pthread_join(threads[i], NULL);
  return pass();
}

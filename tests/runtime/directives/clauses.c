/* Data clauses on a device with its own memory. */
// only: cuda
#include "parts/lowered.h"

static void items_of_one_construct(void) {
  int a[8] = {0, 1, 2, 3, 4, 5, 6, 7}, *b = a + 3;
  tdp_construct *region = begin(CONSTRUCT(0, SECTION(TDP_PRESENT, a, 1, 1), SECTION(TDP_OUT, b, 0, 4),
                                          SECTION(TDP_IN, a, 0, 5), SECTION(TDP_ZERO, a, 6, 2)));
  int *device = region->items[0].device;
  CHECK(device != a && region->items[1].device == device + 3 && peek(device, 4) == 4 && peek(device, 7) == 0);
  for (int i = 0; i < 8; i++) poke(device, i, -i);
  tdp_end(region);
  for (int i = 0; i < 8; i++) CHECK(a[i] == (i >= 3 && i < 7 ? -i : i));
  CHECK(!acc_is_present(a, 1));
}

static void pointers_are_looked_up(void) {
  static int a[9000];
  int *null = NULL, other = 0;
  a[8000] = 5;
  tdp_construct *outer = begin(CONSTRUCT(0, SECTION(TDP_IN, a, 8000, 5), SECTION(COPY, null, 0, 5)));
  tdp_construct *inner = begin(CONSTRUCT(TDP_COMPUTE, POINTER(TDP_PRESENT, a), POINTER(0, &other),
                                         SECTION(COPY, a, 8002, 0), SECTION(COPY | TDP_IMPLICIT, a, 0, 9000),
                                         WHOLE(TDP_NO_CREATE, other), POINTER(TDP_PRESENT, null)));
  int *device = outer->items[0].device;
  CHECK(peek(device, 8000) == 5 && !outer->items[1].device && !inner->items[5].device);
  CHECK(inner->items[0].device == device && inner->items[2].device == device && inner->items[3].device == device);
  CHECK(inner->items[1].device == &other && inner->items[4].device == &other);
  CHECK(tdp_host_address(device) == a && tdp_host_address(device + 8005) == a + 8005);
  CHECK(tdp_host_address(&other) == &other);
  tdp_end(inner);
  tdp_end(outer);
}

static void target_memory_is_used_as_it_is(void) {
  int *own = acc_malloc(40);
  tdp_construct *region = begin(CONSTRUCT(0, SECTION(COPY | TDP_IMPLICIT, own, 0, 10), POINTER(TDP_PRESENT, own)));
  CHECK(region->items[0].device == own && region->items[1].device == own);
  tdp_end(region);
  acc_free(own);
}

static void only_chosen_elements_are_copied(void) {
  int a[4][4] = {{0}};
  a[2][1] = 7;
  tdp_construct *region = begin(CONSTRUCT(0, BOX(COPY, a, 1, 2, 1, 2, 0)));
  CHECK(peek(region->items[0].device, 9) == 7);
  for (int i = 5; i <= 10; i++) poke(region->items[0].device, i, 1);
  tdp_end(region);
  for (int i = 0; i < 16; i++) CHECK(a[i / 4][i % 4] == (i == 5 || i == 6 || i == 9 || i == 10));
}

static void attached_pointers_survive_copies(void) {
  int values[3] = {1, 2, 3};
  struct {
    int *p, n;
  } s = {values, 3};
  tdp_construct *region = begin(CONSTRUCT(0, MEMBER(COPY, s.p, 1, 2), WHOLE(COPY, s)));
  void *copy = region->items[1].device;
  CHECK(follow(copy, 0) == region->items[0].device);
  s.n = 4;
  tdp_update(CONSTRUCT(0, WHOLE(TDP_IN, s)));
  CHECK(follow(copy, 0) == region->items[0].device && peek(copy, 2) == 4);
  poke(copy, 2, 5);
  poke(follow(copy, 0), 2, 9);
  tdp_end(region);
  CHECK(s.p == values && s.n == 5 && values[2] == 9);

  copy = acc_copyin(&s, sizeof s);
  void *array = acc_copyin(values, sizeof values);
  acc_attach(&s.p);
  acc_attach(&s.p);
  acc_detach(&s.p);
  CHECK(follow(copy, 0) == array);
  acc_detach(&s.p);
  CHECK(follow(copy, 0) == values);
  tdp_enter_data(CONSTRUCT(0, MEMBER(TDP_IN, s.p, 0, 3)));
  acc_attach(&s.p);
  tdp_exit_data(CONSTRUCT(0, MEMBER(TDP_FINALIZE, s.p, 0, 3)));
  CHECK(follow(copy, 0) == values && !acc_is_present(values, 1));
  acc_delete(&s, sizeof s);
}

static void scalars(void) {
  int mapped = 1, unmapped = 2, value = 0;
  tdp_construct *region = begin(CONSTRUCT(TDP_COMPUTE, WHOLE(COPY, mapped)));
  mapped = 0;
  tdp_read_scalar(&value, &mapped, sizeof value);
  CHECK(value == 1);
  value = 3;
  tdp_write_scalar(&mapped, &value, sizeof value, 1);
  tdp_write_scalar(&unmapped, &value, sizeof value, 0);
  CHECK(mapped == 0 && unmapped == 2);
  tdp_write_scalar(&unmapped, &value, sizeof value, 1);
  tdp_end(region);
  CHECK(mapped == 3 && unmapped == 3);
}

__target__ int resident[2] = {1, 2};
__target__ int linked[2];
static int declared[2] = {3, 4};

__targetEntry__ void add_variables(int *sum) {
  *sum = resident[1] + linked[1];
}

/* The translator would warn of an assignment. */
static void set_on_host(int *variable, int value) {
  *variable = value;
}

static void variables(void) {
  int sum;
  set_on_host(&linked[1], 10);
  CHECK(acc_is_present(resident, sizeof resident) && !acc_is_present(linked, 1));
  CHECK(peek(acc_deviceptr(declared), 1) == 4);
  set_on_host(&resident[1], 100);
  for (int is_updated = 0; is_updated < 2; is_updated++) {
    tdp_construct *region =
        begin(CONSTRUCT(TDP_COMPUTE, WHOLE(TDP_OUT, sum), WHOLE(COPY, resident), WHOLE(TDP_IN, linked)));
    add_variables __targetLaunch__(1)(region->items[0].device);
    tdp_end(region);
    CHECK(sum == (is_updated ? 110 : 12));
    acc_update_device(resident, sizeof resident);
  }
  acc_delete_finalize(resident, sizeof resident);
  acc_delete_finalize(declared, sizeof declared);
  CHECK(acc_is_present(resident, 1) && acc_is_present(declared, 1) && !acc_is_present(linked, 1));
}

static void on_the_host(void) {
  int a[2] = {1, 2};
  for (int by_type = 0; by_type < 2; by_type++) {
    tdp_construct *region = CONSTRUCT(TDP_COMPUTE, WHOLE(TDP_PRESENT, a), WHOLE(TDP_OWN_COPY, a));
    region->is_wanted = by_type;
    if (by_type) acc_set_device_type(acc_device_host);
    tdp_begin(region);
    int *own = region->items[1].device;
    CHECK(!region->is_on_device && region->items[0].device == a && own != a && own[1] == 2);
    tdp_end(region);
  }
  acc_set_device_type(acc_device_default);
  CHECK(acc_get_device_type() == acc_device_nvidia);
}

int main(void) {
  tdp_link_variable("linked", linked, sizeof linked);
  tdp_declare(CONSTRUCT(0, WHOLE(TDP_IN, declared)));
  items_of_one_construct();
  pointers_are_looked_up();
  target_memory_is_used_as_it_is();
  only_chosen_elements_are_copied();
  attached_pointers_survive_copies();
  scalars();
  variables();
  on_the_host();
  return pass();
}

/* Builds the calls that lowered directives make, so that the runtime is tested apart from the translator. */
#ifndef LOWERED_H
#define LOWERED_H

#include "../../check.h"
#include "../../../../runtime-c/openacc.h"
#include "../../../../runtime-c/targetdp/offload.h"

#define COPY (TDP_IN | TDP_OUT)

#define ITEM(what, data, ...) ((tdp_item){.name = #data, .action = what, .base = data, __VA_ARGS__})
#define WHOLE(what, object) ITEM(what, &object, .rank = 1, .dimensions = {{0, 1, sizeof object, 0}})
#define POINTER(what, p) ITEM((what) | TDP_EXTENT_UNKNOWN, p, .rank = 0)
#define SECTION(what, p, first, length) ITEM(what, p, .rank = 1, .dimensions = {{first, length, sizeof *(p), 0}})
#define MEMBER(what, p, first, length) \
  ITEM(what, p, .pointer = &p, .rank = 1, .dimensions = {{first, length, sizeof *(p), 0}})
#define BOX(what, p, i, rows, j, columns, is_behind) \
  ITEM(what, p, .rank = 2, .dimensions = {{i, rows, sizeof *(p), 0}, {j, columns, sizeof **(p), is_behind}})

#define CONSTRUCT(its_flags, ...) \
  (&(tdp_construct){.directive = "directive", .function = __func__, .file = __FILE__, .line = __LINE__, \
                    .flags = its_flags, .is_wanted = 1, .device = TDP_CURRENT_DEVICE, \
                    .count = LENGTH(((tdp_item[]){__VA_ARGS__})), .items = (tdp_item[]){__VA_ARGS__}})

static inline tdp_construct *begin(tdp_construct *construct) {
  tdp_begin(construct);
  return construct;
}

static inline int has_separate_memory(void) {
  return acc_get_device_type() != acc_device_host;
}

/* These stand in for kernels. */
static inline int peek(const void *device, long index) {
  int value;
  acc_memcpy_from_device(&value, (int *)device + index, sizeof value);
  return value;
}

static inline void poke(void *device, long index, int value) {
  acc_memcpy_to_device((int *)device + index, &value, sizeof value);
}

static inline void *follow(const void *device, long index) {
  void *value;
  acc_memcpy_from_device(&value, (void **)device + index, sizeof value);
  return value;
}

static inline unsigned random_below(unsigned limit) {
  static unsigned long long state = 1;
  state = state * 6364136223846793005ull + 1442695040888963407ull;
  return (unsigned)(state >> 33) % limit;
}

#endif

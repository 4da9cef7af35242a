/* What the runtime's test programs share. */
#ifndef CHECK_H
#define CHECK_H

#include "targetDP.h"

#define CHECK(condition) \
  do { \
    if (!(condition)) { \
      printf("%s:%d: failed: %s\n", __FILE__, __LINE__, #condition); \
      exit(1); \
    } \
  } while (0)

#define LENGTH(array) (sizeof(array) / sizeof *(array))

/* A new target copy of host data. */
static inline void *on_target(const void *host, size_t bytes) {
  void *target;
  targetMalloc(&target, bytes);
  copyToTarget(target, host, bytes);
  return target;
}

static inline int pass(void) {
  puts("ok");
  return 0;
}

#endif

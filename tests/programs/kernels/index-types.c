/* An index and an extent of every integer type, up to the last value that the index holds. */
#include <stdint.h>

#include "../check.h"
#include "targetDP.h"

enum site { NO_SITE, SITES = 77 };

#define KERNEL(name, index_type, extent_type, lane_type) \
  __targetEntry__ void name(int *visits, extent_type n) { \
    index_type base; \
    __targetTLP__(base, n) __targetILP__(lane_type v) visits[base + v] += sizeof base == sizeof(index_type); \
  }
KERNEL(signed_chars, signed char, int, char)
KERNEL(unsigned_chars, unsigned char, long long, unsigned)
KERNEL(shorts, short, unsigned char, short)
KERNEL(unsigned_ints, unsigned, int, size_t)
KERNEL(sizes, size_t, signed char, long)
KERNEL(longs, int64_t, uint64_t, uint8_t)
KERNEL(enums, enum site, enum site, int)
KERNEL(truth_values, int, _Bool, int)

#define VISITS(kernel, extent, count) \
  do { \
    kernel __targetLaunch__(1)(visits, extent); \
    targetSynchronize(); \
    for (int i = 0; i < 300; i++) CHECK(visits[i] == (i < count)); \
    memset(visits, 0, 300 * sizeof *visits); \
  } while (0)

int main(void) {
  int *visits;
  targetCallocUnified((void **)&visits, 300 * sizeof *visits);
  VISITS(signed_chars, 127, 127);
  VISITS(signed_chars, -200, 0);
  VISITS(unsigned_chars, 255, 255);
  VISITS(shorts, 250, 250);
  VISITS(unsigned_ints, 13, 13);
  VISITS(unsigned_ints, -1, 0);
  VISITS(sizes, 100, 100);
  VISITS(sizes, -100, 0);
  VISITS(longs, 299, 299);
  VISITS(enums, SITES, 77);
  VISITS(truth_values, 5, 1);
  return PASS();
}

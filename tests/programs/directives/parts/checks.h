/* What the tests of directives share. It includes nothing that shows a dialect. */
#ifndef CHECKS_H
#define CHECKS_H
#include <string.h>

#include "../../check.h"

/* Whether the device has memory of its own. */
#ifdef __TARGETDP_UNIFIED__
#define APART targetIsGPU()
#elif defined __NVCC__ || defined __TARGETDP_CHECKED__
#define APART 1
#else
#define APART 0
#endif

#define EACH(index, count) for (int index = 0; index < (count); index++)
#define CHECK_EACH(index, count, condition) EACH(index, count) CHECK(condition)
#define CHECK_SAME(got, want) CHECK(memcmp(got, want, sizeof(want)) == 0)

/* Whole numbers from -11 to 11 in no simple order, so that sums are exact in any order. */
static inline int sample(int index) { return (int)((7LL * index * index + 13 * index) % 23) - 11; }

#endif

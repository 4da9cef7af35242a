/* What the test programs share. It is C89, and includes nothing of targetDP. */
#ifndef CHECK_H
#define CHECK_H
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(condition) \
  do { \
    if (!(condition)) { \
      printf("%s:%d: failed: %s\n", __FILE__, __LINE__, #condition); \
      exit(1); \
    } \
  } while (0)
#define CHECK_NEAR(got, want, tolerance) CHECK(fabs((got) - (want)) <= (tolerance) * (1 + fabs(want)))
#define PASS() (puts("ok"), 0)

/* How many lanes run in the chunk that holds `site`. */
#define LANES_AT(site, extent) ((extent) - (site) / VVL * VVL < VVL ? (extent) - (site) / VVL * VVL : VVL)

#endif

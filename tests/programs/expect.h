/* Checks in target code. A case is an entry whose TLP states what must hold:
 *
 *   CASE(sums) { EACH_SITE { EXPECT(one + site == site + 1); } }
 *
 * `one` is a 1 that no compiler can fold. RUN(sums) launches the case, and reads its verdict. */
#ifndef EXPECT_H
#define EXPECT_H
#include "check.h"
#include "targetDP.h"

#define SITES 5

typedef struct { int failed_line, passes; } verdict_t;

#define CASE(name) static __targetEntry__ void name(verdict_t *verdict, __attribute__((unused)) int one)
#define EACH_SITE __targetTLPNoStride__(int site, SITES)
#define EXPECT(...) \
  ((__VA_ARGS__) ? (void)targetAtomicAdd(&verdict->passes, 1) : (void)targetAtomicMax(&verdict->failed_line, __LINE__))

#define RUN(name) \
  do { \
    verdict_t *t_verdict, found; \
    targetCalloc((void **)&t_verdict, sizeof found); \
    name __targetLaunchNoStride__(SITES)(t_verdict, 1); \
    copyFromTarget(&found, t_verdict, sizeof found); \
    targetFree(t_verdict); \
    if (found.failed_line) printf("%s:%d: failed in target code\n", __FILE__, found.failed_line); \
    CHECK(found.failed_line == 0 && found.passes > 0); \
  } while (0)

#endif

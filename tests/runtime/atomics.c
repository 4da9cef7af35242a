/* Atomics of each type on the host: the old value comes back, and contending threads lose nothing. */
#include <math.h>
#include <pthread.h>

#include "check.h"

/* `big` needs the type's full width, or its lack of a sign. */
#define CHECK_TYPE(type, big) \
  do { \
    type cell[2] = {5, 0}, *at = cell; \
    CHECK(targetAtomicAdd(at++, 2) == 5 && cell[0] == 7 && at == cell + 1); \
    CHECK(targetAtomicMin(cell, 9) == 7 && targetAtomicMin(cell, 3) == 7 && cell[0] == 3); \
    CHECK(targetAtomicMax(cell, 1) == 3 && targetAtomicMax(cell, big) == 3 && cell[0] == big); \
    CHECK(targetAtomicMin(cell, 4) == big && cell[0] == 4 && cell[1] == 0); \
  } while (0)

enum { THREADS = 4, ROUNDS = 50000 };
static int tickets, highest;
static double total, lowest;

static void *contend(void *unused) {
  for (int i = 0; i < ROUNDS; i++) {
    const int ticket = targetAtomicAdd(&tickets, 1) + 1;
    targetAtomicAdd(&total, ticket);
    targetAtomicMax(&highest, ticket);
    targetAtomicMin(&lowest, -ticket);
  }
  return unused;
}

int main(void) {
  CHECK_TYPE(int, 2000000000);
  CHECK_TYPE(unsigned, 4000000000u);
  CHECK_TYPE(long, 1l << 40);
  CHECK_TYPE(unsigned long, ~0ul);
  CHECK_TYPE(long long, 1ll << 62);
  CHECK_TYPE(unsigned long long, ~0ull);
  CHECK_TYPE(float, 7.5f);
  CHECK_TYPE(double, 1e300);

  double cell = 1;
  CHECK(targetAtomicMin(&cell, NAN) == 1 && targetAtomicMax(&cell, NAN) == 1 && cell == 1);
  targetAtomicAdd(&cell, NAN);
  CHECK(isnan(targetAtomicAdd(&cell, 1)) && isnan(targetAtomicMin(&cell, 0)) && isnan(cell));

  pthread_t threads[THREADS];
  const int all = THREADS * ROUNDS;
  for (int t = 0; t < THREADS; t++) CHECK(pthread_create(&threads[t], NULL, contend, NULL) == 0);
  for (int t = 0; t < THREADS; t++) pthread_join(threads[t], NULL);
  CHECK(tickets == all && highest == all && lowest == -all && total == 0.5 * all * (all + 1));
  return pass();
}

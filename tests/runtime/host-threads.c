/* Several host threads allocate, copy, reduce and free at once. */
#include <pthread.h>

#include "check.h"

enum { THREADS = 4, ROUNDS = 100, COUNT = 40 };

static void *work(void *data) {
  const int id = *(int *)data;
  for (int round = 0; round < ROUNDS; round++) {
    double *target, back[COUNT] = {0};
    const int site = round % COUNT;
    targetCalloc((void **)&target, sizeof back);
    targetSetConstant(target + site, id + round, 1);
    copyFromTargetSubset(back, target, &site, 1, COUNT, 1);
    CHECK(back[site] == id + round && targetDoubleSum(target, COUNT) == id + round);
    targetFree(target);
  }
  return NULL;
}

int main(void) {
  pthread_t threads[THREADS];
  int ids[THREADS];
  for (int t = 0; t < THREADS; t++) {
    ids[t] = 1000 * (t + 1);
    CHECK(pthread_create(&threads[t], NULL, work, &ids[t]) == 0);
  }
  for (int t = 0; t < THREADS; t++) pthread_join(threads[t], NULL);
  return pass();
}

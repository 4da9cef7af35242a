/* Each device's kernel waits for all the others', so this ends only if they run at once. On the CPU alone. */
#include <omp.h>
#include <sched.h>

#include "targetDP.h"

static int arrived, threads;

__targetEntry__ void meet(int devices) {
  __atomic_fetch_add(&threads, omp_get_max_threads(), __ATOMIC_RELAXED);
  __atomic_fetch_add(&arrived, 1, __ATOMIC_RELEASE);
  while (__atomic_load_n(&arrived, __ATOMIC_ACQUIRE) < devices) sched_yield();
}

int main(void) {
  const targetGroup_t group = targetGroupCreate(0, NULL);
  meet __targetLaunchAll__(group)(targetGroupSize(group));
  targetBarrier(group);
  printf("%d devices with %d threads\n", arrived, threads);
  return 0;
}

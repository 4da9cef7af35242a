#include "threads.h"

#include <omp.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

#include "cores.h"
#include "targetdp/lowered.h"

/* One thread moves this much in about the time that it takes to wake a sleeping team, or to start
 * one that is still spinning. */
enum { TEAM_BYTES = 512 * 1024, WAKEFUL_TEAM_BYTES = 32 * 1024 };

/* OpenMP would give each rank a thread for every core that it may use, though other ranks use those too. */
__attribute__((constructor(101))) static void leave_cores_to_other_ranks(void) {
  const char *asked_for = getenv("OMP_NUM_THREADS");
  const int threads = asked_for && *asked_for ? 0 : tdp_threads_of_rank();
  if (threads > 0 && threads < omp_get_max_threads()) omp_set_num_threads(threads);
}

tdp_range tdp_thread_share(uint64_t count) {
  const uint64_t threads = (uint64_t)omp_get_num_threads(), thread = (uint64_t)omp_get_thread_num();
  const uint64_t each = count / threads, spare = count % threads;
  const uint64_t first = thread * each + (thread < spare ? thread : spare);
  return (tdp_range){first, first + each + (thread < spare)};
}

static void share_out(tdp_task *task, const void *job, size_t count, bool is_worth_a_team) {
  if (!is_worth_a_team) {
    task(job, 0, count);
    return;
  }
#pragma omp parallel
  {
    const tdp_range share = tdp_thread_share(count);
    task(job, share.first, share.end);
  }
}

void tdp_share_out(tdp_task *task, const void *job, size_t count, size_t bytes_per_item) {
  share_out(task, job, count, count * bytes_per_item >= TEAM_BYTES);
}

void tdp_share_out_after_kernel(tdp_task *task, const void *job, size_t count, size_t bytes_per_item) {
  share_out(task, job, count, count * bytes_per_item >= WAKEFUL_TEAM_BYTES);
}

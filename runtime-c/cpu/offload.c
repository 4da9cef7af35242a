/* Directives on the CPU, where every device uses the calling thread's team and the host's own memory. */
#define _DEFAULT_SOURCE
#include <omp.h>
#include <string.h>
#include <unistd.h>

#include "common/offload/target.h"
#include "threads.h"

const bool tdp_device_shares_memory = true, tdp_device_is_gpu = false;

tdp_device_facts tdp_device_describe(const tdp_call *call) {
  const size_t memory = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
  (void)call;
  return (tdp_device_facts){memory, memory, "host", "targetdp-cc", "OpenMP"};
}

bool tdp_device_is_idle(const tdp_call *call) {
  (void)call;
  return true;
}

void tdp_device_copy_rows(const tdp_call *call, void *to, size_t to_pitch, const void *from, size_t from_pitch,
                          size_t bytes, size_t rows) {
  (void)call;
  for (size_t row = 0; row < rows; row++)
    memmove((char *)to + row * to_pitch, (const char *)from + row * from_pitch, bytes);
}

/* A region's team has no variable of its own to mark. So regions are counted by the nesting level and the
 * number of the thread that began them, where the team can look for its ancestors. */
enum { LEVELS = 4, THREADS = 256 };
static struct { int count, device; } regions[LEVELS][THREADS];
static __thread int own_regions;

static void count_region(int change) {
  const int level = omp_get_level();
  own_regions += change;
  if (level >= LEVELS) return;
  const int thread = omp_get_thread_num() % THREADS;
  __atomic_store_n(&regions[level][thread].device, tdp_device_current(NULL), __ATOMIC_RELAXED);
  __atomic_fetch_add(&regions[level][thread].count, change, __ATOMIC_RELAXED);
}

void tdp_device_begin_region(const tdp_call *call, bool has_stray_pointers) {
  (void)call, (void)has_stray_pointers;
  count_region(1);
}

void tdp_device_end_region(void) {
  count_region(-1);
}

int tdp_device_of_caller(void) {
  if (own_regions > 0) return tdp_device_current(NULL);
  for (int level = 0; level < omp_get_level() && level < LEVELS; level++) {
    const int thread = omp_get_ancestor_thread_num(level) % THREADS;
    if (__atomic_load_n(&regions[level][thread].count, __ATOMIC_RELAXED))
      return __atomic_load_n(&regions[level][thread].device, __ATOMIC_RELAXED);
  }
  return TDP_HOST;
}

static int team_size(void) {
  if (omp_get_active_level() >= omp_get_max_active_levels()) return 1;
  return (int)tdp_least(omp_get_max_threads(), omp_get_thread_limit());
}

/* The first is in rough operations, and is the translator's LEAST_SHARED_WORK. */
enum { LEAST_SHARED_WORK = 30000, MOST_PRIVATE_BYTES = 1 << 30 };

long tdp_device_workers(const tdp_call *call, long iterations, double work, size_t bytes_for_each) {
  (void)call, (void)iterations;
  if (work > 0 && work < LEAST_SHARED_WORK) return 1;
  return bytes_for_each ? tdp_least(team_size(), (long)(MOST_PRIVATE_BYTES / bytes_for_each)) : team_size();
}

int tdp_default_teams(void) {
  return team_size();
}

int tdp_default_threads(int is_in_teams) {
  return is_in_teams ? 1 : team_size();
}

void tdp_use_block_size(long threads) {
  (void)threads;
}

void tdp_device_combine(const tdp_call *call, tdp_combiner combiner, void *result, const void *partials,
                        size_t workers) {
  tdp_fold(call, combiner, result, partials, workers, 1, 1);
}

typedef struct {
  const tdp_call *call;
  tdp_combiner combiner;
  char *result;
  const char *partials;
  size_t workers, length;
} array_job;

static void combine_elements(const void *data, size_t first, size_t end) {
  const array_job *job = data;
  const size_t offset = first * job->combiner.size;
  tdp_fold(job->call, job->combiner, job->result + offset, job->partials + offset, job->workers, end - first,
           job->length);
}

void tdp_device_combine_arrays(const tdp_call *call, tdp_combiner combiner, void *result, const void *partials,
                               size_t workers, size_t length) {
  const array_job job = {call, combiner, result, partials, workers, length};
  tdp_share_out_after_kernel(combine_elements, &job, length, workers * combiner.size);
}

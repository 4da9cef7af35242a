/* The profiler's view of the host's cores. Of the rest of the CPU's runtime, it needs only caches.c. */
#define _GNU_SOURCE
#include "common/profile/profile.h"

#include <dlfcn.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "caches.h"
#include "common/profile/target.h"

enum { TRIALS = 5, ROUNDS_OF_ARITHMETIC = 200000, CHAINS = 12 };

/* A program that lacks these cannot unload anything either. */
#pragma weak dladdr
#pragma weak dlopen

/* Measuring leaves OpenMP's threads waiting, so a dlclose that ends the profile must not unload their code. */
__attribute__((constructor(102))) static void keep_openmp_loaded(void) {
  Dl_info library;
  if (tdp_is_profiling && dladdr && dlopen && dladdr((void *)omp_get_num_procs, &library))
    dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

void tdp_device_settle(const tdp_call *call) {
  (void)call;
}

tdp_machine tdp_device_finish_profile(void) {
  tdp_machine machine = {.is_gpu = false};
  char line[256], model[200] = "the CPU";
  FILE *facts = fopen("/proc/cpuinfo", "r");
  while (facts && fgets(line, sizeof line, facts) && sscanf(line, "model name : %199[^\n]", model) != 1) {}
  if (facts) fclose(facts);
  const int threads = omp_get_max_threads();
  snprintf(machine.name, sizeof machine.name, "%d thread%s of %s", threads, threads == 1 ? "" : "s", model);
  return machine;
}

typedef struct {
  double (*update)(double *data, size_t count);
  double (*calculate)(double start);
  int lanes;
} loops;

/* An update in place moves no more than it is counted for, which a copy would.
 * The chains hide a multiply-add's latency. */
#define DEFINE_LOOPS(name, lanes, attributes) \
  typedef double name##_vector __attribute__((vector_size(8 * lanes))); \
  static attributes double name##_update(double *data, size_t count) { \
    name##_vector *vectors = (name##_vector *)data; \
    const size_t part = count / lanes / 4; \
    for (size_t i = 0; i < part; i++) \
      for (size_t stream = 0; stream < 4; stream++) vectors[stream * part + i] += 1.0; \
    return data[0]; \
  } \
  static attributes double name##_calculate(double start) { \
    name##_vector chains[CHAINS], sum = {0}; \
    for (int chain = 0; chain < CHAINS; chain++) chains[chain] = sum + start + (double)chain; \
    for (int round = 0; round < ROUNDS_OF_ARITHMETIC; round++) { \
      _Pragma("GCC unroll 12") \
      for (int chain = 0; chain < CHAINS; chain++) chains[chain] = chains[chain] * start + 0.5; \
    } \
    for (int chain = 0; chain < CHAINS; chain++) sum += chains[chain]; \
    double total = 0; \
    for (int lane = 0; lane < lanes; lane++) total += sum[lane]; \
    return total; \
  } \
  static const loops name = {name##_update, name##_calculate, lanes};

DEFINE_LOOPS(baseline, 2, __attribute__((noinline)))
#if defined __x86_64__ || defined __i386__
DEFINE_LOOPS(avx2, 4, __attribute__((noinline, target("avx2,fma"))))
DEFINE_LOOPS(avx512, 8, __attribute__((noinline, target("avx512f,fma"))))
#endif

static loops widest_loops(void) {
#if defined __x86_64__ || defined __i386__
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx512f")) return avx512;
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return avx2;
#endif
  return baseline;
}

static int compare_times(const void *a, const void *b) {
  return (*(const int64_t *)a > *(const int64_t *)b) - (*(const int64_t *)a < *(const int64_t *)b);
}

/* All threads do `work` in each trial. With no data, that is arithmetic. Each has its own clock, so that one which
 * the system holds up spoils only its own trials. The very fastest may have run alone, and is left out too. */
static double rate_of(loops run, double *data, size_t count, double work) {
  double rate = 0;
#pragma omp parallel reduction(+ : rate)
  {
    double *own = data ? data + (size_t)omp_get_thread_num() * count : NULL;
    volatile double factor = 0.5, result;
    int64_t times[TRIALS];
    if (own) run.update(own, count);
#pragma omp barrier
    for (int trial = 0; trial < TRIALS; trial++) {
      const int64_t started = tdp_now();
      result = own ? run.update(own, count) : run.calculate(factor);
      times[trial] = tdp_now() - started + 1;
    }
    (void)result;
    qsort(times, TRIALS, sizeof *times, compare_times);
    const double cores_for_each = (double)omp_get_num_procs() / omp_get_num_threads();
    rate += (cores_for_each < 1 ? cores_for_each : 1) * work * 1e9 / (double)times[1];
  }
  return rate;
}

static double memory_bandwidth(loops run) {
  /* The ranks of a node all do this at once. */
  const size_t least = 64 << 20, most = least + ((1 << 30) - least) / (size_t)tdp_share_of_node().ranks;
  const size_t wanted = 4 * (size_t)tdp_cache_bytes;
  const size_t bytes = wanted < least ? least : wanted > most ? most : wanted;
  double *data = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (data == MAP_FAILED) return 0;
#ifdef MADV_HUGEPAGE
  madvise(data, bytes, MADV_HUGEPAGE);
#endif
  /* Streams that lie a power of two apart would compete for the same sets of the cache. */
  const size_t count = (bytes / sizeof *data / (size_t)omp_get_max_threads() / 2048 - 1) * 2048 + 544;
  const double rate = rate_of(run, data, count, 2.0 * (double)(count * sizeof *data));
  munmap(data, bytes);
  return rate;
}

tdp_peaks tdp_device_measure_peaks(void) {
  /* A kernel has called exit, and the other threads are still at work. */
  if (omp_in_parallel()) return (tdp_peaks){0, 0, 0};
  const loops run = widest_loops();
  const double memory = memory_bandwidth(run);
  const double flops = rate_of(run, NULL, 0, 2.0 * ROUNDS_OF_ARITHMETIC * CHAINS * run.lanes);
  return (tdp_peaks){.memory = memory, .flops = flops};
}

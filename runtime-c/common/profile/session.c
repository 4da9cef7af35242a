#define _POSIX_C_SOURCE 200809L
#include "session.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "common/checking.h"
#include "output.h"
#include "trace.h"

tdp_session tdp_profile;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool is_written;

int64_t tdp_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec + 1;
}

bool tdp_lock_profile(void) {
  pthread_mutex_lock(&lock);
  if (!is_written) return true;
  pthread_mutex_unlock(&lock);
  return false;
}

void tdp_unlock_profile(void) {
  pthread_mutex_unlock(&lock);
}

/* A signal's handler may call exit while its own thread has the lock. */
static bool lock_at_exit(void) {
  struct timespec deadline;
  clock_gettime(CLOCK_REALTIME, &deadline);
  deadline.tv_sec += 2;
  if (pthread_mutex_timedlock(&lock, &deadline) == 0) return true;
  fputs("targetDP: no profile is written, since the program left in the middle of an update to it\n", stderr);
  tdp_is_profiling = 0;
  return false;
}

static bool wants_totals(void) {
  return (tdp_profile.settings.prints_table || tdp_profile.settings.profile_path) && !tdp_has_failed();
}

static void measure(void) {
  if (!tdp_is_profiling || tdp_has_failed() || !lock_at_exit()) return;
  tdp_unlock_profile();
  tdp_profile.machine = tdp_device_finish_profile();
  const int64_t started = tdp_now();
  if (wants_totals() && tdp_profile.peaks.memory == 0) tdp_profile.peaks = tdp_device_measure_peaks();
  /* The program's own exit handlers may still be to come, and its time leaves ours out. */
  tdp_profile.ended -= tdp_now() - started;
}

void tdp_arrange_to_measure(void) {
  static bool is_arranged;
  if (!__atomic_exchange_n(&is_arranged, true, __ATOMIC_RELAXED)) atexit(measure);
}

static void finish(void) {
  if (!tdp_is_profiling || !lock_at_exit()) return;
  tdp_profile.ended += tdp_now();
  is_written = true;
  tdp_unlock_profile();
  tdp_finish_trace();
  if (!wants_totals()) return;
  size_t count;
  tdp_record **records = tdp_sorted_records(&count);
  if (tdp_profile.settings.prints_table) tdp_print_table(records, count);
  if (tdp_profile.settings.profile_path) tdp_save_profile(records, count);
  free(records);
}

/* The parent goes on to write the files, and one of its other threads may have held the lock. */
static void stop_in_child(void) {
  tdp_is_profiling = 0;
}

static int64_t clock_cost(void) {
  int64_t least = INT64_MAX;
  for (int trial = 0; trial < 16; trial++) {
    const int64_t first = tdp_now(), gap = tdp_now() - first;
    if (gap < least) least = gap;
  }
  return least;
}

void tdp_start_profiling(void) {
  static bool has_run;
  if (has_run) return;
  has_run = true;
  const tdp_settings settings = tdp_profile.settings = tdp_read_settings();
  if (!settings.prints_table && !settings.profile_path && !settings.trace_path) return;
  if (TDP_IS_CHECKED) {
    fputs("This program was built for --target=check, whose times mean nothing, so it is not profiled.\n", stderr);
    return;
  }
  tdp_profile.peaks = settings.peaks;
  tdp_profile.clock_cost = clock_cost();
  tdp_profile.started = tdp_now();
  tdp_start_trace();
  /* In a shared library, both are undone by dlclose, which then runs `finish`. */
  if (atexit(finish) != 0 || pthread_atfork(NULL, NULL, stop_in_child) != 0)
    tdp_fail(&(tdp_call){"TARGETDP_PROFILE", NULL, 0}, "cannot arrange to write the profile at exit");
  tdp_is_profiling = 1;
}

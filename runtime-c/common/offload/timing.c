#define _POSIX_C_SOURCE 200809L
#include "timing.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/profile/profile.h"

typedef struct {
  unsigned long long count, bytes;
  double total, most, least; /* in microseconds */
} tally;

struct tdp_timing {
  tdp_timing *next;
  char *file, *function, *directive; /* copies, since a library may be closed before the report */
  int line;
  unsigned long long runs;
  tally kernels, transfers[2];
};

/* In the order of files and lines. */
static tdp_timing *timings;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void print_tally(const char *what, const tally *tally) {
  if (tally->count == 0) return;
  fprintf(stderr, "        %s: %llu", what, tally->count);
  if (tally->bytes) fprintf(stderr, ", of %llu bytes in all", tally->bytes);
  fprintf(stderr, "\n            time(us): total=%.0f max=%.0f min=%.0f avg=%.0f\n", tally->total, tally->most,
          tally->least, tally->total / (double)tally->count);
}

static void print_report(void) {
  if (tdp_has_failed()) return;
  fflush(stdout);
  pthread_mutex_lock(&lock);
  fputs("\nAccelerator Kernel Timing data\n", stderr);
  for (const tdp_timing *it = timings, *last = NULL; it; last = it, it = it->next) {
    const bool is_new_file = !last || strcmp(last->file, it->file) != 0;
    if (is_new_file) fprintf(stderr, "%s\n", it->file);
    if (is_new_file || strcmp(last->function, it->function) != 0) fprintf(stderr, "  %s\n", it->function);
    fprintf(stderr, "    %d: %s reached %llu time%s\n", it->line, it->directive, it->runs, it->runs == 1 ? "" : "s");
    print_tally("runs of kernels", &it->kernels);
    print_tally("data copyin transfers", &it->transfers[TDP_TO_TARGET]);
    print_tally("data copyout transfers", &it->transfers[TDP_FROM_TARGET]);
  }
  pthread_mutex_unlock(&lock);
}

static int compare(const tdp_timing *timing, const tdp_call *call) {
  const int by_file = strcmp(timing->file, call->file);
  if (by_file) return by_file;
  return timing->line != call->line ? timing->line - call->line : strcmp(timing->directive, call->name);
}

static char *copy_of(const tdp_call *call, const char *text) {
  return strcpy(tdp_resize(call, NULL, strlen(text) + 1), text);
}

tdp_timing *tdp_timing_of(const tdp_call *call, const tdp_construct *construct) {
  if (!(construct->flags & TDP_TIMED)) return NULL;
  pthread_mutex_lock(&lock);
  if (!timings) atexit(print_report);
  tdp_timing **place = &timings;
  while (*place && compare(*place, call) < 0) place = &(*place)->next;
  if (!*place || compare(*place, call) > 0) {
    tdp_timing *added = tdp_resize(call, NULL, sizeof *added);
    *added = (tdp_timing){.next = *place,
                          .file = copy_of(call, call->file),
                          .function = copy_of(call, construct->function ? construct->function : ""),
                          .directive = copy_of(call, call->name),
                          .line = call->line};
    *place = added;
  }
  tdp_timing *timing = *place;
  pthread_mutex_unlock(&lock);
  return timing;
}

void tdp_count_run(tdp_timing *timing) {
  if (timing) __atomic_fetch_add(&timing->runs, 1, __ATOMIC_RELAXED);
}

double tdp_start_clock(const tdp_timing *timing) {
  return timing ? (double)tdp_now() / 1e3 : 0;
}

static void add(tally *tally, double time, size_t bytes) {
  pthread_mutex_lock(&lock);
  if (time > tally->most) tally->most = time;
  if (time < tally->least || tally->count == 0) tally->least = time;
  tally->count++;
  tally->total += time;
  tally->bytes += bytes;
  pthread_mutex_unlock(&lock);
}

void tdp_time_kernels(tdp_timing *timing, double started) {
  if (timing) add(&timing->kernels, tdp_start_clock(timing) - started, 0);
}

void tdp_time_transfer(tdp_timing *timing, double started, tdp_direction direction, size_t bytes) {
  if (timing) add(&timing->transfers[direction], tdp_start_clock(timing) - started, bytes);
}

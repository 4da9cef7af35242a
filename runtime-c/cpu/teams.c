/* The threads of the CPU's devices. Each device has one that takes its jobs, and leads an OpenMP team on its cores. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <omp.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "common/devices/target.h"
#include "common/profile/profile.h"
#include "cores.h"

/* It guards counts that some threads wait on and others change. */
typedef struct {
  pthread_mutex_t lock;
  pthread_cond_t has_changed;
} monitor;

#define NEW_MONITOR {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER}

typedef struct job {
  struct job *next;
  tdp_device_job *run;
  void *data;
  int *unfinished;
} job;

typedef struct {
  monitor of_jobs;
  int waiting;
  job *first, *last;
  int device, threads; /* no threads until it has started */
} team;

static team teams[TDP_MOST_DEVICES] = {[0 ... TDP_MOST_DEVICES - 1] = {.of_jobs = NEW_MONITOR}};
static monitor of_callers = NEW_MONITOR;
static __thread int unfinished;

static void count_unfinished(int *count, int change) {
  pthread_mutex_lock(&of_callers.lock);
  if (__atomic_add_fetch(count, change, __ATOMIC_RELAXED) == 0) pthread_cond_broadcast(&of_callers.has_changed);
  pthread_mutex_unlock(&of_callers.lock);
}

/* Returns with the lock. A sleeping thread is slow to wake, so it first looks for a while, and gives way to any other. */
static void wait_until(monitor *guard, const int *count, bool is_zero) {
  enum { LOOKING_NANOSECONDS = 100000 };
  const int64_t end = tdp_now() + LOOKING_NANOSECONDS;
  while ((__atomic_load_n(count, __ATOMIC_RELAXED) == 0) != is_zero && tdp_now() < end) sched_yield();
  pthread_mutex_lock(&guard->lock);
  while ((*count == 0) != is_zero) pthread_cond_wait(&guard->has_changed, &guard->lock);
}

static void *lead(void *data) {
  team *own = data;
  const int devices = tdp_device_count();
  tdp_device_select(NULL, own->device);
  omp_set_num_threads(own->threads);
#pragma omp parallel
  tdp_move_to_cores_of(own->device, devices);
  for (;;) {
    wait_until(&own->of_jobs, &own->waiting, false);
    job *taken = own->first;
    own->first = taken->next;
    __atomic_fetch_sub(&own->waiting, 1, __ATOMIC_RELAXED);
    pthread_mutex_unlock(&own->of_jobs.lock);

    taken->run(taken->data);
    free(taken->data);
    count_unfinished(taken->unfinished, -1);
    free(taken);
  }
  return NULL;
}

/* A child has none of its parent's threads. */
static void forget_teams(void) {
  of_callers = (monitor)NEW_MONITOR;
  for (int device = 0; device < TDP_MOST_DEVICES; device++) teams[device] = (team){.of_jobs = NEW_MONITOR};
}

/* A program that has no dlclose need not link these. */
#pragma weak dladdr
#pragma weak dlopen

static void prepare_process(void) {
  Dl_info own;
  pthread_atfork(NULL, NULL, forget_teams);
  /* The threads never end, so the library that holds their code must stay. */
  if (dladdr && dlopen && dladdr(teams, &own)) dlopen(own.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

/* A leader does the work of the first thread and of one of OpenMP's, so it gets the larger of their stacks. */
static size_t stack_bytes(void) {
  const size_t if_unlimited = 256 << 20;
  char *unit = getenv("OMP_STACKSIZE");
  const size_t count = unit ? strtoul(unit, &unit, 10) : 0;
  const char *units = "bkmg", *named = unit ? strchr(units, unit[strspn(unit, " ")] | ' ') : NULL;
  const size_t of_openmp = count << 10 * (named ? named - units : 1);
  struct rlimit limit;
  const bool is_limited = getrlimit(RLIMIT_STACK, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
  const size_t of_first = is_limited ? limit.rlim_cur : if_unlimited;
  return of_openmp > of_first ? of_openmp : of_first;
}

/* The devices share the threads that one launch would have had. */
static int start_team(team *own, int device) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  const int devices = tdp_device_count(), all = omp_get_max_threads();
  const int threads = all * (device + 1) / devices - all * device / devices;
  pthread_t leader;
  pthread_once(&once, prepare_process);
  own->device = device;
  own->threads = threads > 0 ? threads : 1;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stack_bytes());
  const int error = pthread_create(&leader, &attributes, lead, own);
  pthread_attr_destroy(&attributes);
  if (error) own->threads = 0;
  else pthread_detach(leader);
  return error;
}

void tdp_device_hand_over(const tdp_call *call, tdp_device_job *run, void *data, size_t bytes) {
  /* The most that a vector among an entry's arguments needs. */
  enum { ALIGNMENT = 256 };
  if (tdp_device_count() == 1) {
    run(data);
    return;
  }
  const int device = tdp_device_current(call);
  team *own = &teams[device];
  job *added = tdp_resize(call, NULL, sizeof *added);
  *added = (job){NULL, run, aligned_alloc(ALIGNMENT, (bytes / ALIGNMENT + 1) * ALIGNMENT), &unfinished};
  if (!added->data) tdp_fail(call, "cannot allocate %zu bytes of working memory on the host", bytes);
  if (bytes) memcpy(added->data, data, bytes);
  count_unfinished(&unfinished, 1);

  pthread_mutex_lock(&own->of_jobs.lock);
  const int error = own->threads ? 0 : start_team(own, device);
  *(own->first ? &own->last->next : &own->first) = added;
  own->last = added;
  __atomic_fetch_add(&own->waiting, 1, __ATOMIC_RELAXED);
  pthread_cond_signal(&own->of_jobs.has_changed);
  pthread_mutex_unlock(&own->of_jobs.lock);
  if (error) tdp_fail(call, "cannot start a thread for device %d (%s)", device, strerror(error));
}

void tdp_device_join(void) {
  wait_until(&of_callers, &unfinished, true);
  pthread_mutex_unlock(&of_callers.lock);
}

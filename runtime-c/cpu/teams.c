/* The threads of the CPU's devices. Each device has one that takes its jobs, and leads an OpenMP team on its cores. */
#include <omp.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "common/devices/target.h"
#include "common/profile/profile.h"
#include "cores.h"

/* A count that one thread waits on and others change, under the lock. */
typedef struct {
  pthread_mutex_t lock;
  pthread_cond_t has_changed;
  int value;
} counter;

#define NEW_COUNTER {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, 0}

typedef struct job {
  struct job *next;
  tdp_device_job *run;
  void *data;
  counter *unfinished;
} job;

typedef struct {
  counter waiting;
  job *first, *last;
  int device, threads; /* no threads until it has started */
} team;

static team teams[TDP_MOST_DEVICES] = {[0 ... TDP_MOST_DEVICES - 1] = {.waiting = NEW_COUNTER}};
static __thread counter unfinished = NEW_COUNTER;

static void add(counter *count, int change) {
  __atomic_store_n(&count->value, count->value + change, __ATOMIC_RELAXED);
  pthread_cond_signal(&count->has_changed);
}

/* Returns with the lock. A sleeping thread is slow to wake, so it first looks for a while, and gives way to any other. */
static void wait_until(counter *count, bool is_zero) {
  enum { LOOKING_NANOSECONDS = 100000 };
  const int64_t end = tdp_now() + LOOKING_NANOSECONDS;
  while ((__atomic_load_n(&count->value, __ATOMIC_RELAXED) == 0) != is_zero && tdp_now() < end) sched_yield();
  pthread_mutex_lock(&count->lock);
  while ((count->value == 0) != is_zero) pthread_cond_wait(&count->has_changed, &count->lock);
}

static void *lead(void *data) {
  team *own = data;
  const int devices = tdp_device_count();
  tdp_device_select(NULL, own->device);
  omp_set_num_threads(own->threads);
#pragma omp parallel
  tdp_move_to_cores_of(own->device, devices);
  for (;;) {
    wait_until(&own->waiting, false);
    job *taken = own->first;
    own->first = taken->next;
    add(&own->waiting, -1);
    pthread_mutex_unlock(&own->waiting.lock);

    taken->run(taken->data);
    counter *of_caller = taken->unfinished;
    free(taken->data);
    free(taken);
    pthread_mutex_lock(&of_caller->lock);
    add(of_caller, -1);
    pthread_mutex_unlock(&of_caller->lock);
  }
  return NULL;
}

/* A child has none of its parent's threads. */
static void forget_teams(void) {
  for (int device = 0; device < TDP_MOST_DEVICES; device++) teams[device] = (team){.waiting = NEW_COUNTER};
}

static void prepare_for_forks(void) {
  pthread_atfork(NULL, NULL, forget_teams);
}

/* The devices share the threads that one launch would have had. */
static int start_team(team *own, int device) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  const int devices = tdp_device_count(), all = omp_get_max_threads();
  const int threads = all * (device + 1) / devices - all * device / devices;
  pthread_t leader;
  pthread_once(&once, prepare_for_forks);
  own->device = device;
  own->threads = threads > 0 ? threads : 1;
  const int error = pthread_create(&leader, NULL, lead, own);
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
  pthread_mutex_lock(&unfinished.lock);
  add(&unfinished, 1);
  pthread_mutex_unlock(&unfinished.lock);

  pthread_mutex_lock(&own->waiting.lock);
  const int error = own->threads ? 0 : start_team(own, device);
  *(own->first ? &own->last->next : &own->first) = added;
  own->last = added;
  add(&own->waiting, 1);
  pthread_mutex_unlock(&own->waiting.lock);
  if (error) tdp_fail(call, "cannot start a thread for device %d (%s)", device, strerror(error));
}

void tdp_device_join(void) {
  wait_until(&unfinished, true);
  pthread_mutex_unlock(&unfinished.lock);
}

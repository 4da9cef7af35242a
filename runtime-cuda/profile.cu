/* Each launch has an event before it and one after, which are read once the host has waited for its own reasons. */
#include "profile.h"

#include <pthread.h>
#include <stdio.h>

#include "common/profile/target.h"
#include "errors.h"

#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
void tdp_push_range(const char *name) { nvtxRangePushA(name); }
void tdp_pop_range(void) { nvtxRangePop(); }
#else
void tdp_push_range(const char *) {}
void tdp_pop_range(void) {}
#endif

namespace {

/* About as many launches as CUDA itself lets the host get ahead. */
constexpr unsigned most_pending = 1024;

struct timed_launch {
  cudaEvent_t before, after;
  int device, track;
  tdp_record *record;
  tdp_cost cost;
  int64_t launched;
};

/* A ring, whose slots keep their events. */
timed_launch pending[most_pending];
unsigned oldest, pending_count;
int64_t busy_until[TDP_MOST_DEVICES * 64];
pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* An event that fails is dropped here. The program's next wait reports the kernel's fault. */
void note_oldest() {
  const timed_launch &launch = pending[oldest];
  float milliseconds = 0;
  if (cudaEventElapsedTime(&milliseconds, launch.before, launch.after) == cudaSuccess) {
    /* Events give lengths more exactly than places, so a kernel is placed as early as it could have started. */
    int64_t &end = busy_until[launch.track];
    const int64_t started = launch.launched > end ? launch.launched : end, length = (int64_t)(milliseconds * 1e6);
    tdp_note_kernel(launch.record, launch.cost, launch.track, started, length);
    end = started + length;
  }
  oldest = (oldest + 1) % most_pending;
  if (--pending_count == 0) oldest = 0;
}

timed_launch &next_slot() {
  return pending[(oldest + pending_count) % most_pending];
}

void make_events(const tdp_call *call, timed_launch &slot, int device) {
  cudaEvent_t *const events[] = {&slot.before, &slot.after};
  for (cudaEvent_t *event : events) {
    if (*event) tdp_check_cuda(call, cudaEventDestroy(*event), "drop one of the profiler's events");
    tdp_check_cuda(call, cudaEventCreate(event), "make an event for the profiler");
  }
  slot.device = device;
}

}  // namespace

void tdp_before_timed_launch(const tdp_call *call, tdp_queue queue, tdp_record *record, tdp_cost cost) {
  pthread_mutex_lock(&lock);
  if (pending_count == most_pending) {
    tdp_check_cuda(call, cudaEventSynchronize(pending[oldest].after), "wait for an earlier kernel");
    note_oldest();
  }
  timed_launch &slot = next_slot();
  if (!slot.before || slot.device != queue.gpu) make_events(call, slot, queue.gpu);
  slot.track = queue.gpu + queue.number * TDP_MOST_DEVICES;
  slot.record = record;
  slot.cost = cost;
  slot.launched = tdp_now();
  tdp_check_cuda(call, cudaEventRecord(slot.before, queue.stream), "start the kernel's clock");
}

void tdp_after_timed_launch(const tdp_call *call, tdp_queue queue) {
  tdp_check_cuda(call, cudaEventRecord(next_slot().after, queue.stream), "stop the kernel's clock");
  pending_count++;
  pthread_mutex_unlock(&lock);
}

void tdp_collect_kernel_times(void) {
  /* The call that failed may still have the lock. */
  if (tdp_has_failed()) return;
  pthread_mutex_lock(&lock);
  while (pending_count > 0 && cudaEventQuery(pending[oldest].after) != cudaErrorNotReady) note_oldest();
  pthread_mutex_unlock(&lock);
}

void tdp_device_settle(const tdp_call *call) {
  tdp_finish_launches(call);
}

tdp_machine tdp_device_finish_profile(void) {
  tdp_machine machine = {true, "a GPU"};
  /* A signal's handler may have called exit in the middle of a launch. */
  timespec deadline;
  clock_gettime(CLOCK_REALTIME, &deadline);
  deadline.tv_sec += 2;
  if (pthread_mutex_timedlock(&lock, &deadline) == 0) {
    while (pending_count > 0 && cudaEventSynchronize(pending[oldest].after) == cudaSuccess) note_oldest();
    pthread_mutex_unlock(&lock);
  }
  cudaDeviceProp properties;
  int device = 0;
  if (cudaGetDevice(&device) == cudaSuccess && cudaGetDeviceProperties(&properties, device) == cudaSuccess)
    snprintf(machine.name, sizeof machine.name, "%s", properties.name);
  return machine;
}

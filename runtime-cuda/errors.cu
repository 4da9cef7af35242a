#include "errors.h"

#include <pthread.h>
#include <stdlib.h>

#include "devices.h"
#include "profile.h"

namespace {

/* The user's launches on one GPU: the last one, how many there have been, and how many are known to have ended. */
struct launch_history {
  tdp_call last;
  unsigned long long started, finished;
};

launch_history histories[TDP_MOST_DEVICES];
pthread_mutex_t history_lock = PTHREAD_MUTEX_INITIALIZER;

int current_gpu() {
  int gpu = 0;
  return cudaGetDevice(&gpu) == cudaSuccess ? gpu % TDP_MOST_DEVICES : 0;
}

launch_history read_history(int gpu = current_gpu()) {
  pthread_mutex_lock(&history_lock);
  const launch_history copy = histories[gpu];
  pthread_mutex_unlock(&history_lock);
  return copy;
}

/* Advice for an error that a running kernel causes and a later call returns. Null for other errors. */
const char *kernel_fault_advice(cudaError_t status) {
  switch (status) {
    case cudaErrorIllegalAddress:
    case cudaErrorInvalidAddressSpace:
      return "; look for an index out of range, or a host pointer given to the kernel";
    case cudaErrorAssert:
    case cudaErrorLaunchFailure:
    case cudaErrorIllegalInstruction:
      return "; a kernel that stopped itself has printed why above";
    case cudaErrorMisalignedAddress:
    case cudaErrorInvalidPc:
    case cudaErrorHardwareStackError:
    case cudaErrorLaunchTimeout:
      return "";
    default:
      return nullptr;
  }
}

[[noreturn]] void fail_without_gpu(const tdp_call *call, cudaError_t status) {
  /* CUDA's own text for a missing driver speaks only of versions. */
  const char *reason = status == cudaErrorInsufficientDriver ? "the NVIDIA driver is missing or too old"
                                                             : cudaGetErrorString(status);
  tdp_fail(call, "no usable CUDA GPU was found (%s); build with --target=cpu to run here", reason);
}

/* A kernel's printf output reaches stdout, and its failure the user, only when the host waits. */
void finish_at_exit() {
  const int before = current_gpu();
  for (int gpu = 0; gpu < TDP_MOST_DEVICES; gpu++) {
    const launch_history launches = read_history(gpu);
    if (launches.started == launches.finished) continue;
    if (gpu != before) cudaSetDevice(gpu);
    const cudaError_t status = cudaDeviceSynchronize();
    if (status != cudaErrorCudartUnloading && !tdp_has_failed()) {
      tdp_note_exiting();
      tdp_check_cuda(&launches.last, status, "finish the kernel");
    }
    if (gpu != before) cudaSetDevice(before);
  }
}

}  // namespace

void tdp_require_gpu(const tdp_call *call) {
  static __thread bool found;
  if (found) return;
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status != cudaSuccess) fail_without_gpu(call, status);
  if (count == 0) fail_without_gpu(call, cudaErrorNoDevice);
  found = true;
  tdp_take_ranks_gpu();
}

void tdp_check_cuda(const tdp_call *call, cudaError_t status, const char *action) {
  if (status == cudaSuccess) return;
  if (status == cudaErrorDevicesUnavailable) fail_without_gpu(call, status);

  const char *reason = cudaGetErrorString(status), *advice = kernel_fault_advice(status);
  const launch_history launches = read_history();
  const unsigned long long running = launches.started - launches.finished;
  if (advice && running == 1) tdp_fail(&launches.last, "the kernel failed on the GPU (%s)%s", reason, advice);
  if (advice && running > 1)
    tdp_fail(&launches.last, "this kernel, or one of the %llu launched before it, failed on the GPU (%s)%s",
             running - 1, reason, advice);

  if (status == cudaErrorNoKernelImageForDevice || status == cudaErrorUnsupportedPtxVersion)
    tdp_fail(call, "cannot %s (%s); build with --gpu-arch set for this GPU", action, reason);
  tdp_fail(call, "cannot %s (%s)", action, reason);
}

void tdp_note_launch(const tdp_call *launch, int gpu) {
  static bool has_launched;
  pthread_mutex_lock(&history_lock);
  histories[gpu].last = *launch;
  histories[gpu].started++;
  const bool is_first = !has_launched;
  has_launched = true;
  pthread_mutex_unlock(&history_lock);
  /* Exit handlers run in reverse, so this one runs before CUDA's, which are in place by now. */
  if (is_first && atexit(finish_at_exit) != 0) tdp_fail(launch, "cannot arrange to wait for the kernel at exit");
}

void tdp_finish_launches(const tdp_call *call) {
  tdp_require_gpu(call);
  const launch_history launches = read_history();
  if (launches.started != launches.finished) tdp_device_wait(call);
}

void tdp_device_wait(const tdp_call *call) {
  tdp_require_gpu(call);
  const int gpu = current_gpu();
  const unsigned long long started = read_history(gpu).started;
  tdp_check_cuda(call, cudaDeviceSynchronize(), "wait for the GPU");
  pthread_mutex_lock(&history_lock);
  if (started > histories[gpu].finished) histories[gpu].finished = started;
  pthread_mutex_unlock(&history_lock);
  if (tdp_is_profiling) tdp_collect_kernel_times();
}

const char *tdp_device_pending_error(const tdp_call *call) {
  tdp_require_gpu(call);
  const cudaError_t earlier = cudaGetLastError();
  if (earlier != cudaSuccess && !kernel_fault_advice(earlier)) return cudaGetErrorString(earlier);
  tdp_finish_launches(call);
  /* What is left can only come from a kernel that the program launched through CUDA itself. */
  const cudaError_t status = earlier != cudaSuccess ? earlier : cudaDeviceSynchronize();
  return status == cudaSuccess ? nullptr : cudaGetErrorString(status);
}

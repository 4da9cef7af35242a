/* Launching the user's kernels. */
#include "targetdp/launch.h"

#include <math.h>

#include "errors.h"
#include "regions.h"
#include "scratch.h"
#include "stack.h"

extern "C" {
#include "common/blocks.h"
#include "targetdp/lowered.h"
}

namespace {

/* The launch that this thread is making. */
__thread const char *launch_file;
__thread int launch_line;
__thread double launch_extent;

/* An int index plus the grid's stride then still fits in 32 unsigned bits. */
const double most_threads = 1ull << 31;

tdp_call current_launch(const char *name) {
  return {name, launch_file, launch_line};
}

/* The block size that keeps most threads resident. Ties go to the earlier size. */
int best_block_size(const tdp_call *call, const void *kernel) {
  const int sizes[] = {256, 128, 64, 32};
  int best = 32, most_resident = 0;
  for (const int size : sizes) {
    int blocks = 0;
    tdp_check_cuda(call, cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, size, 0), "load the kernel");
    if (blocks * size > most_resident) best = size, most_resident = blocks * size;
  }
  return best;
}

int block_size_on(const tdp_call *call, tdp_kernel *kernel, int device) {
  const int cached_devices = sizeof kernel->block_size / sizeof *kernel->block_size;
  if (device >= cached_devices) return best_block_size(call, kernel->kernel);
  int size = __atomic_load_n(&kernel->block_size[device], __ATOMIC_RELAXED);
  if (size == 0) {
    size = best_block_size(call, kernel->kernel);
    __atomic_store_n(&kernel->block_size[device], size, __ATOMIC_RELAXED);
  }
  return size;
}

/* The launch's extent may be zero or far too small, so no multiprocessor is left idle. */
double threads_for_launch(const tdp_call *call, int device, int block_size, int sites_for_each_thread) {
  int multiprocessors = 0;
  tdp_check_cuda(call, cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device),
                 "count the GPU's multiprocessors");
  return fmax(launch_extent / sites_for_each_thread, (double)multiprocessors * block_size);
}

void launch(const tdp_call *call, const void *kernel, unsigned blocks, unsigned block_size, void **arguments) {
  tdp_size_stack(call);
  tdp_check_cuda(call, cudaLaunchKernel(kernel, dim3(blocks), dim3(block_size), arguments, 0, 0), "launch the kernel");
  tdp_note_launch(call);
}

}  // namespace

void tdp_launch_from(const char *file, int line, double extent) {
  launch_file = file;
  launch_line = line;
  launch_extent = extent;
}

void tdp_launch_grid(tdp_kernel *kernel, void **arguments, double extent, int sites_for_each_thread) {
  const tdp_call call = current_launch(kernel->name);
  int device = 0;
  tdp_require_gpu(&call);
  tdp_check_cuda(&call, cudaGetDevice(&device), "find the current GPU");
  const int asked_for = tdp_take_block_size(&call, kernel->kernel);
  const int block_size = asked_for ? asked_for : block_size_on(&call, kernel, device);
  const double threads = extent == TDP_EXTENT_OF_LAUNCH
                             ? threads_for_launch(&call, device, block_size, sites_for_each_thread)
                             : extent / sites_for_each_thread;
  /* Even with no sites, the statements outside the TLP must run. */
  const double blocks = ceil(fmin(fmax(threads, 1), most_threads) / block_size);
  launch(&call, kernel->kernel, (unsigned)blocks, block_size, arguments);
}

void *tdp_kernel_address(const volatile void *pointer) {
  const tdp_call call = current_launch("__targetLaunch__");
  tdp_block block;
  const bool is_variable = tdp_find_block((const void *)pointer, &block) && block.kind == TDP_VARIABLE;
  return is_variable ? tdp_copy_range(&call, (const void *)pointer, 1) : (void *)pointer;
}

int tdp_are_separate(const void *const *pointers, int count) {
  if (tdp_pointers_may_stray()) return 0;
  for (int later = 0; later < count; later++) {
    tdp_block block;
    if (!pointers[later]) continue;
    if (!tdp_find_block(pointers[later], &block) || block.symbol) return 0;
    for (int earlier = 0; earlier < later; earlier++)
      if ((uintptr_t)pointers[earlier] - block.start <= block.bytes) return 0;
  }
  return 1;
}

void tdp_launch_single(tdp_kernel *kernel, void **arguments) {
  const tdp_call call = current_launch(kernel->name);
  tdp_require_gpu(&call);
  launch(&call, kernel->kernel, 1, 1, arguments);
}

void *tdp_frame(size_t bytes) {
  const tdp_call call = current_launch("__targetLaunch__");
  return tdp_scratch(&call, TDP_FRAME_SCRATCH, bytes);
}

void tdp_read_frame(void *host, const void *frame_part, size_t bytes) {
  const tdp_call call = current_launch("__targetLaunch__");
  tdp_device_copy(&call, host, frame_part, bytes);
}

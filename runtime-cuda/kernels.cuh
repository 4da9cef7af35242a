/* Running the runtime's own kernels, each of which is a grid-stride loop. */
#ifndef TDP_KERNELS_CUH
#define TDP_KERNELS_CUH

#include "errors.h"

constexpr unsigned tdp_block_size = 256, tdp_most_blocks = 1024;

#define TDP_EACH(i, count) \
  for (size_t i = blockIdx.x * tdp_block_size + threadIdx.x; i < (count); i += gridDim.x * tdp_block_size)

/* Depends on nothing but the count, so that a reduction has the same shape on every GPU. */
inline unsigned tdp_blocks_for(size_t count) {
  const size_t blocks = (count + tdp_block_size - 1) / tdp_block_size;
  return blocks < tdp_most_blocks ? (unsigned)blocks : tdp_most_blocks;
}

/* Runs `kernel(count, arguments...)` to its end. The user's launches finish first, so that the fault
 * of a kernel is never laid at another's line. */
template <typename... Arguments>
void tdp_run_kernel(const tdp_call *call, void (*kernel)(size_t, Arguments...), size_t count, Arguments... arguments) {
  void *pointers[] = {&count, &arguments...};
  tdp_finish_launches(call);
  const dim3 grid(tdp_blocks_for(count)), block(tdp_block_size);
  tdp_check_cuda(call, cudaLaunchKernel((const void *)kernel, grid, block, pointers, 0, 0), "launch its kernel");
  tdp_device_wait(call);
}

#endif

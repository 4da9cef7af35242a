/* Launches as a generated stub does, a kernel that reports the size of its block. */
#include "../../../../runtime-cuda/targetdp/launch.h"

static __global__ void report(int *size) {
  if (blockIdx.x == 0 && threadIdx.x == 0) *size = blockDim.x;
}

extern "C" void find_block_size(int *size) {
  static tdp_kernel kernel = {(const void *)report, "report", 0, 0, 0, 0, 0, {}};
  void *arguments[] = {&size};
  tdp_launch_grid(&kernel, arguments, 960, 1, 0);
}

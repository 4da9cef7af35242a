// only: cuda
/* For CUDA, __NVCC__ is defined and the CUDA runtime's C API is visible. */
#include "../check.h"
#include "targetDP.h"

#ifndef __NVCC__
#error "__NVCC__ is not defined"
#endif

__targetEntry__ void fill(int *out) { __targetTLPNoStride__(int i, 4) out[i] = i * i; }

int main(void) {
  int host[4], *out;
  cudaError_t status = cudaMalloc((void **)&out, sizeof host);
  fill __targetLaunch__(4)(out);
  checkTargetError("fill");
  CHECK(status == cudaSuccess && cudaMemcpy(host, out, sizeof host, cudaMemcpyDeviceToHost) == cudaSuccess);
  CHECK(host[3] == 9);
  return PASS();
}

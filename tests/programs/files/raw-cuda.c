// only: cuda
// flags: -w
/* A C file with raw CUDA, and no TLP, ILP or launch, goes to nvcc whole. */
#include "../check.h"
#include "targetDP.h"

__global__ void squares(int *out) { out[threadIdx.x] = threadIdx.x * threadIdx.x; }

int main(void) {
  int host[4], *out;
  targetMalloc((void **)&out, sizeof host);
  squares<<<1, 4>>>(out);
  copyFromTarget(host, out, sizeof host);
  CHECK(host[2] == 4 && host[3] == 9);
  return PASS();
}

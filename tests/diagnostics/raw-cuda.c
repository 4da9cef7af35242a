// flags: --target=cuda
#include "targetDP.h"

__global__ void kernel(double *x) { x[threadIdx.x] = 0; }
//< E0304 raw CUDA

void host(double *x) { kernel<<<1, 32>>>(x); }

__targetEntry__ void fill(double *x) { __targetTLPNoStride__(int i, 32) x[i] = 0; }

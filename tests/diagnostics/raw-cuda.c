// flags: --target=cuda
#include "targetDP.h"

__global__ void kernel(double *x) { x[threadIdx.x] = 0; }
//< E0304 .cu file

void host(double *x) { kernel<<<1, 32>>>(x); }

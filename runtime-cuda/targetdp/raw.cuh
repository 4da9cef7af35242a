/* Comes ahead of a C file that has raw CUDA, and so is compiled by nvcc as it is. */
#ifndef TDP_RAW_CUH
#define TDP_RAW_CUH

#include "targetDP.h"

extern "C" {
#include "targetdp/lowered.h"
}

#undef __targetEntry__
#undef __target__
#undef __targetHost__
#undef __targetConst__
#define __targetEntry__ __global__
#define __target__ __device__
#define __targetHost__ __host__
#define __targetConst__ __constant__

/* MPI's C++ bindings cannot stand where the file has C linkage. */
#define OMPI_SKIP_MPICXX 1
#define MPICH_SKIP_MPICXX 1

#endif

#pragma once

extern __constant__ int factor;
extern __device__ int calls;
extern __device__ int (*callback)(int);
__device__ int triple(int value);
__device__ int scale_and_count(int value);
__device__ void *inline_address_in_library();

// Both modules define this weakly, and must agree on one of the definitions.
inline __device__ __noinline__ void *inline_address() {
    static int variable;
    return &variable;
}

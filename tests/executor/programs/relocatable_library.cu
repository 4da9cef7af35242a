#include "relocatable.h"

__constant__ int factor;
__device__ int calls;
__device__ int (*callback)(int) = triple;

static __device__ __noinline__ int private_helper() { return 2; }
static __device__ int private_variable = 7000;

__device__ int scale_and_count(int value) {
    calls++;
    private_variable += private_helper();
    return factor * value + private_variable;
}

__device__ void *inline_address_in_library() {
    return inline_address();
}

// With relocatable_library.cu: functions and variables shared between modules.
#include "cases.h"
#include "relocatable.h"

static __device__ __noinline__ int private_helper() { return 1; }
static __device__ int private_variable = 100;
__device__ int triple(int value) { return 3 * value; }

__global__ void combine(int *result) {
    private_variable += private_helper();
    result[0] = scale_and_count(private_variable);
    result[1] = callback(5) + calls;
    result[2] = inline_address() == inline_address_in_library();
}

CASE(modules_link) {
    int *result = zeroed_managed<int>(3), value = 2;
    OK(cudaMemcpyToSymbol(factor, &value, sizeof value));
    combine<<<1, 1>>>(result);
    finish();
    CHECK(result[0] == 2 * 101 + 7002 && result[1] == 16 && result[2] == 1);
}

extern "C" int answer_from_shared_library();

CASE(a_shared_library_brings_its_own_module) {
    CHECK(answer_from_shared_library() == 42);
}

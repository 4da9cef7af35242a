// Calls, parameters, address spaces, and the functions that the driver provides.
#include "cases.h"

#include <assert.h>

struct Record {
    char tag;
    double weight;
    short values[5];
};

__device__ __noinline__ Record count_down(Record record, int steps) {
    if (steps == 0)
        return record;
    record.values[steps % 5] += steps;
    Record result = count_down(record, steps - 1);
    result.weight += record.values[steps % 5];
    return result;
}

__global__ void recurse(char tag, Record record, int steps, Record *result) {
    record.tag = tag + record.values[steps % 5];
    *result = count_down(record, steps);
}

CASE(recursion_with_structs_by_value) {
    Record *result = zeroed_managed<Record>(1);
    recurse<<<1, 1>>>('a', Record{0, 0.5, {0, 1, 0, 0, 0}}, 6, result);
    finish();
    CHECK(result->tag == 'b' && result->values[0] == 5 && result->values[1] == 8 && result->values[4] == 4);
    CHECK(result->weight == 0.5 + 7 + 5 + 4 + 3 + 2 + 8);
}

CASE_SAYING(endless_recursion, "stack overflow") {
    recurse<<<1, 1>>>('a', Record{}, 1 << 30, on_device<Record>(1));
    expect_fault(cudaErrorIllegalAddress);
}

typedef int (*Function)(int);
__device__ int twice(int value) { return 2 * value; }
__device__ int negate(int value) { return -value; }
int host_function(int value) { return value; }
__device__ Function functions[] = {twice, negate};
__device__ int numbers[] = {10, 20, 30};
__device__ struct __attribute__((packed)) {
    char padding;
    int *second;
} unaligned = {1, numbers + 1};

__global__ void call(Function function, int *result) {
    *result = function(*unaligned.second);
}

CASE(function_pointers_pass_through_the_host) {
    Function copies[2];
    OK(cudaMemcpyFromSymbol(copies, functions, sizeof copies));
    int *results = zeroed_managed<int>(2);
    call<<<1, 1>>>(copies[0], results);
    call<<<1, 1>>>(copies[1], results + 1);
    finish();
    CHECK(results[0] == 40 && results[1] == -20);
}

CASE_SAYING(host_function_in_a_kernel, "(host memory), which is not a device function") {
    call<<<1, 1>>>(host_function, on_device<int>(1));
    expect_fault(cudaErrorInvalidPc);
}

__constant__ int constants[] = {1, 2, 3};

__device__ __noinline__ int classify(const int *pointer) {
    return 1000 * __isGlobal(pointer) + 2000 * __isShared(pointer) + 3000 * __isLocal(pointer) +
           4000 * __isConstant(pointer) + *pointer;
}

struct Triple {
    int values[3];
};

__global__ void use_every_space(int index, const __grid_constant__ Triple parameter) {
    __shared__ int shared[3];
    int local[3] = {7, 8, (int)threadIdx.x};
    shared[threadIdx.x] = 50 + threadIdx.x;
    __syncthreads();
    const int *volatile pointers[] = {numbers, shared, local, constants, parameter.values};
    assert(classify(pointers[0] + index) == 1030);
    assert(classify(pointers[1] + index) == 2052);
    assert(classify(pointers[2] + index) == 3000 + threadIdx.x);
    assert(classify(pointers[3] + index) == 4003);
    assert(pointers[4][index] == 66);
}

CASE(generic_addresses) {
    use_every_space<<<1, 3>>>(2, Triple{{44, 55, 66}});
    finish();
}

__global__ void use_local(int written, int read, int *result) {
    volatile int values[8];
    values[written] = 1;
    *result = values[read];
}

CASE(local_memory_starts_as_garbage) {
    int *result = zeroed_managed<int>(1);
    use_local<<<1, 1>>>(3, 3, result);
    use_local<<<1, 1>>>(2, 3, result);
    finish();
    CHECK(*result > 1);
}

CASE_SAYING(local_array_overrun, "outside the thread's stack") {
    use_local<<<1, 1>>>(8, 0, on_device<int>(1));
    expect_fault(cudaErrorIllegalAddress);
}

__global__ void sum_on_stack(int count, int *result) {
    volatile int *values = (int *)alloca(count * sizeof(int));
    for (int index = 0; index < count; index++)
        values[index] = index;
    for (int index = 0; index < count; index++)
        *result += values[index];
}

CASE(stack_allocation) {
    int *result = zeroed_managed<int>(1);
    sum_on_stack<<<1, 1>>>(10, result);
    finish();
    CHECK(*result == 45);
}

__global__ void use_heap(int **kept, int step) {
    if (step == 0) {
        assert(!malloc(1 << 30));
        *kept = (int *)malloc(2 * sizeof(int));
        (*kept)[1] = 17;
    } else {
        assert((*kept)[1] == 17);
        free(*kept);
    }
}

CASE_SAYING(device_heap, "offset 4 of the freed device heap allocation of 8 bytes") {
    int **kept = on_device<int *>(1);
    use_heap<<<1, 1>>>(kept, 0);
    use_heap<<<1, 1>>>(kept, 1);
    finish();
    use_heap<<<1, 1>>>(kept, 1);
    expect_fault(cudaErrorIllegalAddress);
}

__global__ void print(const char *word) {
    printf("%d%% %5.2f|%-6s|%.2s %c %lld %#x %*d %hd %g\n",
           -3, 2.5f, word, word, 'z', 1ll << 40, 255, 4, 7, (short)-2, 1e-9);
}

CASE(printing) {
    char *word = zeroed_managed<char>(5), printed[100] = {};
    strcpy(word, "grid");
    FILE *terminal = stdout;
    stdout = fmemopen(printed, sizeof printed, "w");
    print<<<1, 1>>>(word);
    cudaError_t outcome = cudaDeviceSynchronize();
    fclose(stdout);
    stdout = terminal;
    OK(outcome);
    CHECK(!strcmp(printed, "-3%  2.50|grid  |gr z 1099511627776 0xff    7 -2 1e-09\n"));
}

CASE_SAYING(printing_a_host_string, "(host memory): this is not accessible memory") {
    print<<<1, 1>>>("host");
    expect_fault(cudaErrorIllegalAddress);
}

extern "C" __global__ void stop(int how) {
    assert(how != 0 || threadIdx.x != 2);
    if (how == 1)
        __trap();
    if (threadIdx.x % 2)
        asm volatile("exit;");
    assert(__syncthreads_count(1) == 2);
}

CASE_SAYING(failed_assertion, "void stop(int): Assertion `how != 0 || threadIdx.x != 2` failed.") {
    stop<<<1, 4>>>(0);
    expect_fault(cudaErrorAssert);
}

CASE_SAYING(trap_then_reset, "kernel stop, block (0,0,0), thread (0,0,0): trap") {
    int value = 0;
    OK(cudaMemcpyToSymbol(numbers, &value, sizeof value));
    stop<<<1, 1>>>(1);
    expect_fault(cudaErrorLaunchFailure);
    OK(cudaDeviceReset());
    stop<<<1, 4>>>(2);
    finish();
    OK(cudaMemcpyFromSymbol(&value, numbers, sizeof value));
    CHECK(value == 10);
}

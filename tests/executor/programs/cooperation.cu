// Threads that meet: barriers, shared memory, warp operations and atomics.
#include "cases.h"

#include <assert.h>

constexpr unsigned ALL = ~0u;

__global__ void take_turns(int *next, int *turns) {
    int block = blockIdx.y * gridDim.x + blockIdx.x;
    int thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    turns[block * 30 + thread] += atomicAdd(next, 1) + 1;
}

CASE(every_thread_runs_once_in_a_scattered_order) {
    int *turns = zeroed_managed<int>(360), seen[361] = {}, rising_blocks = 0, rising_threads = 0;
    take_turns<<<dim3(4, 3), dim3(5, 3, 2)>>>(zeroed_managed<int>(1), turns);
    finish();
    for (int index = 0; index < 360; index++)
        CHECK(turns[index] >= 1 && turns[index] <= 360 && !seen[turns[index]]++);
    for (int block = 1; block < 12; block++)
        rising_blocks += turns[30 * block] > turns[30 * block - 30];
    for (int thread = 1; thread < 30; thread++)
        rising_threads += turns[thread] > turns[thread - 1];
    CHECK(rising_blocks > 0 && rising_blocks < 11 && rising_threads > 0 && rising_threads < 29);
}

// The barrier is in a callee, behind a pointer, and some threads leave before it.
__device__ __noinline__ int reverse(int value, int count) {
    extern __shared__ int values[];
    values[threadIdx.x] = value;
    __syncthreads();
    return values[count - 1 - threadIdx.x];
}
__device__ int (*exchange)(int, int) = reverse;

__global__ void reverse_blocks(int *result, int count) {
    if (threadIdx.x < count)
        result[blockIdx.x * count + threadIdx.x] = exchange(blockIdx.x * 1000 + threadIdx.x, count);
}

CASE(barrier_in_an_indirect_callee) {
    int *result = zeroed_managed<int>(3 * 1000);
    reverse_blocks<<<3, 1024, 1000 * sizeof(int)>>>(result, 1000);
    finish();
    for (int index = 0; index < 3000; index++)
        CHECK(result[index] == index / 1000 * 1000 + 999 - index % 1000);
}

CASE_SAYING(dynamic_shared_memory_ends, "of the shared variable (dynamic) of 36 bytes): out of bounds") {
    reverse_blocks<<<1, 10, 9 * sizeof(int)>>>(zeroed_managed<int>(10), 10);
    expect_fault(cudaErrorIllegalAddress);
}

__global__ void peek_at_shared(int *result, int index) {
    __shared__ volatile int values[4];
    result[blockIdx.x] = values[index];
    values[index] = 1;
}

CASE(each_block_finds_garbage_in_shared_memory) {
    int *result = zeroed_managed<int>(2);
    peek_at_shared<<<2, 1>>>(result, 3);
    finish();
    CHECK(result[0] > 1 && result[1] > 1);
}

CASE_SAYING(static_shared_memory_ends, "offset 16 of the shared variable") {
    peek_at_shared<<<1, 1>>>(zeroed_managed<int>(1), 4);
    expect_fault(cudaErrorIllegalAddress);
}

__global__ void count_at_barriers() {
    assert(__syncthreads_count(threadIdx.x % 3 == 0) == 34);
    assert(__syncthreads_or(threadIdx.x == 77) && !__syncthreads_or(0));
    assert(__syncthreads_and(1) && !__syncthreads_and(threadIdx.x != 77));
    __shared__ volatile int gift;
    if (threadIdx.x < 32) {
        gift = 42;
        asm volatile("bar.arrive 1, 64;");
    } else if (threadIdx.x < 64) {
        asm volatile("bar.sync 1, 64;");
        assert(gift == 42);
    }
}

CASE(counting_and_named_barriers) {
    count_at_barriers<<<2, 100>>>();
    finish();
}

__global__ void use_warps() {
    int lane = threadIdx.x % 32, base = threadIdx.x - lane, mine = threadIdx.x;
    assert(__shfl_sync(ALL, mine, 5) == base + 5);
    assert(__shfl_sync(ALL, mine, 9, 8) == base + lane / 8 * 8 + 1);
    assert(__shfl_up_sync(ALL, mine, 3, 16) == (lane % 16 < 3 ? mine : mine - 3));
    assert(__shfl_down_sync(ALL, mine + 0.5, 2, 4) == (lane % 4 < 2 ? mine + 2.5 : mine + 0.5));
    assert(__shfl_xor_sync(ALL, mine, 17) == (mine ^ 17));
    assert(__ballot_sync(ALL, lane % 4 == 1) == 0x22222222);
    assert(__any_sync(ALL, lane == 9) && !__any_sync(ALL, 0));
    assert(__all_sync(ALL, 1) && !__all_sync(ALL, lane != 9));
    assert(__uni_sync(ALL, 0) && !__uni_sync(ALL, lane));
    assert(__match_any_sync(ALL, (long long)(lane / 8) << 40) == 0xffu << lane / 8 * 8);
    int unanimous;
    assert(__match_all_sync(ALL, base, &unanimous) == ALL && unanimous);
    assert(__match_all_sync(ALL, lane, &unanimous) == 0 && !unanimous);
    unsigned half = lane % 2 ? 0xaaaaaaaa : 0x55555555;
    assert(__ballot_sync(half, 1) == half);
    assert(__activemask() >> lane & 1);
    __syncwarp();
#if __CUDA_ARCH__ >= 800
    assert(__reduce_add_sync(ALL, lane) == 496);
    assert(__reduce_min_sync(ALL, lane - 5) == -5 && __reduce_max_sync(ALL, lane - 5u) == ALL);
    assert(__reduce_or_sync(half, 1u << lane) == half && __reduce_xor_sync(ALL, 3u) == 0);
    assert(__reduce_and_sync(ALL, lane | 64u) == 64);
#endif
    if (lane >= 20)
        return;
    assert(__ballot_sync(ALL, 1) == 0xfffff);
}

CASE(shuffles_votes_and_reductions) {
    use_warps<<<2, 96>>>();
    finish();
}

__global__ void wait_in_two_places() {
    if (threadIdx.x == 0)
        __syncwarp();
    else
        __syncthreads();
}

CASE_SAYING(deadlock, "deadlock: 32 threads wait") {
    wait_in_two_places<<<1, 32>>>();
    expect_fault(cudaErrorLaunchFailure);
}

__global__ void vote_among(unsigned members, unsigned *result) {
    *result = __ballot_sync(members, 1);
}

CASE_SAYING(mask_without_the_thread, "the warp mask 0x2 leaves out the thread itself") {
    vote_among<<<1, 1>>>(2, on_device<unsigned>(1));
    expect_fault(cudaErrorIllegalInstruction);
}

struct Totals {
    int lowest, highest, bits, swapped, by_retry, retries, in_shared;
    unsigned rising, falling;
    unsigned long long wide;
    float single, subnormal;
    double sum;
};

__global__ void update(Totals *totals) {
    __shared__ int in_block;
    in_block = 0;
    __syncthreads();
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    atomicMin(&totals->lowest, index - 7);
    atomicMax(&totals->highest, index - 7);
    atomicOr(&totals->bits, 1 << index % 8);
    atomicExch(&totals->swapped, 5);
    atomicInc(&totals->rising, 6);
    atomicDec(&totals->falling, 6);
    atomicAdd(&totals->wide, 1ull << 40);
    atomicAdd(&totals->single, 0.5f);
    atomicAdd(&totals->subnormal, 1e-42f);
    atomicAdd(&totals->sum, (double)index);
    int expected = totals->by_retry, seen;
    while ((seen = atomicCAS(&totals->by_retry, expected, expected + 2)) != expected) {
        expected = seen;
        atomicAdd(&totals->retries, 1);
    }
    atomicAdd(&in_block, 1);
    __threadfence();
    __syncthreads();
    totals->in_shared = in_block;
}

CASE(atomics) {
    Totals &totals = *zeroed_managed<Totals>(1);
    update<<<4, 50>>>(&totals);
    finish();
    CHECK(totals.lowest == -7 && totals.highest == 192 && totals.bits == 255 && totals.swapped == 5);
    CHECK(totals.rising == 200 % 7 && totals.falling == 7 - 200 % 7 && totals.wide == 200ull << 40);
    CHECK(totals.single == 100 && totals.subnormal == 0 && totals.sum == 199 * 100);
    CHECK(totals.by_retry == 400 && totals.retries > 0 && totals.in_shared == 50);
}

__global__ void pass_along(volatile int *turn) {
    while (*turn != threadIdx.x)
        continue;
    *turn = threadIdx.x + 1;
}

CASE(threads_of_a_block_may_spin) {
    int *turn = zeroed_managed<int>(1);
    pass_along<<<1, 64>>>(turn);
    finish();
    CHECK(*turn == 64);
}

/* Reductions on the GPU. Each block folds its share with CUB, and the host combines the blocks' results.
 * CUB's device-wide reduction is slower to compile, and its order changes from one GPU to another. */
#include <limits.h>
#include <math.h>

#include <cub/block/block_reduce.cuh>

#include "kernels.cuh"
#include "profile.h"
#include "scratch.h"

namespace {

struct combine {
  tdp_reduction reduction;

  template <typename Total>
  __host__ __device__ Total operator()(Total a, Total b) const {
    if (reduction == TDP_SUM) return a + b;
    /* A NaN in `a` stays, as every comparison with it is false. One in `b` has to be let in. */
    return (reduction == TDP_MIN ? b < a : b > a) || b != b ? b : a;
  }
};

template <typename Element, typename Total>
__global__ void fold_blocks(size_t count, const Element *values, Total *totals, Total identity, combine operation) {
  using block_reduce = cub::BlockReduce<Total, tdp_block_size>;
  __shared__ typename block_reduce::TempStorage storage;
  Total total = identity;
  TDP_EACH(i, count) total = operation(total, (Total)values[i]);
  total = block_reduce(storage).Reduce(total, operation);
  if (threadIdx.x == 0) totals[blockIdx.x] = total;
}

__device__ tdp_total total_of(double real) { return {real, 0}; }
__device__ tdp_total total_of(long long integer) { return {0, integer}; }

template <typename Element, typename Total>
__global__ void fold_runs(size_t count, const Element *values, tdp_total *totals, Total identity, combine operation) {
  using block_reduce = cub::BlockReduce<Total, tdp_block_size>;
  __shared__ typename block_reduce::TempStorage storage;
  const size_t first = (size_t)blockIdx.x * TDP_FOLDED_BLOCK, end = min(first + TDP_FOLDED_BLOCK, count);
  Total total = identity;
  for (size_t i = first + threadIdx.x; i < end; i += tdp_block_size) total = operation(total, (Total)values[i]);
  total = block_reduce(storage).Reduce(total, operation);
  if (threadIdx.x == 0) totals[blockIdx.x] = total_of(total);
}

template <typename Element, typename Total>
void start_folding(const tdp_call *call, combine operation, const void *values, size_t count, tdp_total *totals,
                   Total identity) {
  const dim3 grid((unsigned)((count + TDP_FOLDED_BLOCK - 1) / TDP_FOLDED_BLOCK)), block(tdp_block_size);
  void *arguments[] = {&count, &values, &totals, &identity, &operation};
  const void *kernel = (const void *)fold_runs<Element, Total>;
  tdp_check_cuda(call, cudaLaunchKernel(kernel, grid, block, arguments, 0, 0), "launch its kernel");
}

long long integer_identity(tdp_reduction reduction) {
  return reduction == TDP_SUM ? 0 : reduction == TDP_MIN ? INT_MAX : INT_MIN;
}

/* Adding -0.0 changes nothing, not even the sign of a zero. */
double real_identity(tdp_reduction reduction) {
  return reduction == TDP_SUM ? -0.0 : reduction == TDP_MIN ? HUGE_VAL : -HUGE_VAL;
}

template <typename Element, typename Total>
Total reduce(const tdp_call *call, tdp_reduction reduction, const void *target, size_t count, Total identity) {
  const combine operation = {reduction};
  const unsigned blocks = tdp_blocks_for(count);
  Total totals[tdp_most_blocks];
  Total *device_totals = (Total *)tdp_scratch(call, TDP_RUNTIME_SCRATCH, sizeof totals);
  tdp_run_kernel(call, fold_blocks<Element, Total>, count, (const Element *)target, device_totals, identity, operation);
  tdp_device_copy(call, totals, device_totals, blocks * sizeof(Total));
  /* In pairs, which keeps a sum's rounding error small. */
  for (unsigned step = 1; step < blocks; step *= 2)
    for (unsigned i = 0; i + step < blocks; i += 2 * step) totals[i] = operation(totals[i], totals[i + step]);
  return totals[0];
}

}  // namespace

tdp_total tdp_device_reduce(const tdp_call *call, tdp_reduction reduction, tdp_element element, const void *target,
                            size_t count) {
  const tdp_named_range range(call);
  if (element == TDP_INT) return {0, reduce<int>(call, reduction, target, count, integer_identity(reduction))};
  if (element == TDP_FLOAT) return {reduce<float>(call, reduction, target, count, real_identity(reduction)), 0};
  return {reduce<double>(call, reduction, target, count, real_identity(reduction)), 0};
}

void tdp_device_start_folding(const tdp_call *call, tdp_reduction reduction, tdp_element element, const void *values,
                              size_t count, tdp_total *totals) {
  const tdp_named_range range(call);
  if (element == TDP_INT) start_folding<int>(call, {reduction}, values, count, totals, integer_identity(reduction));
  if (element == TDP_FLOAT) start_folding<float>(call, {reduction}, values, count, totals, real_identity(reduction));
  if (element == TDP_DOUBLE) start_folding<double>(call, {reduction}, values, count, totals, real_identity(reduction));
}

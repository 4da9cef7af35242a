/* Combining the results of a reduction's workers on the GPU. The order depends on the counts alone.
 * The operator and the type are arguments, so that two kernels serve all, and compile quickly. */
#include <stdint.h>
#include <stdlib.h>

#include "common/offload/target.h"
#include "errors.h"
#include "profile.h"
#include "scratch.h"

namespace {

constexpr unsigned block_size = 256;

/* The host folds this many results sooner than a kernel starts. */
constexpr size_t most_folded_on_host = 512;

struct reals {
  using number = double;

  static __device__ number load(tdp_combiner how, const void *array, size_t i) {
    return how.size == sizeof(float) ? ((const float *)array)[i] : ((const double *)array)[i];
  }

  static __device__ void store(tdp_combiner how, void *array, size_t i, number value) {
    if (how.size == sizeof(float))
      ((float *)array)[i] = (float)value;
    else
      ((double *)array)[i] = value;
  }

  static __device__ bool is_less(tdp_combiner, number a, number b) { return a < b; }
  static __device__ number combine_bits(tdp_combiner, number a, number) { return a; }
};

struct integers {
  using number = uint64_t;

  static __device__ number load(tdp_combiner how, const void *array, size_t i) {
    const number bits = how.size == 1   ? ((const uint8_t *)array)[i]
                        : how.size == 2 ? ((const uint16_t *)array)[i]
                        : how.size == 4 ? ((const uint32_t *)array)[i]
                                        : ((const uint64_t *)array)[i];
    const number sign = how.kind == TDP_SIGNED ? (number)1 << (8 * how.size - 1) : 0;
    return (bits ^ sign) - sign;
  }

  static __device__ void store(tdp_combiner how, void *array, size_t i, number value) {
    if (how.size == 1) ((uint8_t *)array)[i] = how.kind == TDP_BOOLEAN ? value != 0 : (uint8_t)value;
    if (how.size == 2) ((uint16_t *)array)[i] = (uint16_t)value;
    if (how.size == 4) ((uint32_t *)array)[i] = (uint32_t)value;
    if (how.size == 8) ((uint64_t *)array)[i] = value;
  }

  static __device__ bool is_less(tdp_combiner how, number a, number b) {
    return how.kind == TDP_SIGNED ? (int64_t)a < (int64_t)b : a < b;
  }

  static __device__ number combine_bits(tdp_combiner how, number a, number b) {
    return how.operation == TDP_BIT_AND ? a & b : how.operation == TDP_BIT_OR ? a | b : a ^ b;
  }
};

template <typename Kind, typename Number>
__device__ Number combine(tdp_combiner how, Number a, Number b) {
  if (how.operation == TDP_ADD) return a + b;
  if (how.operation == TDP_MULTIPLY) return a * b;
  if (how.operation == TDP_LEAST) return Kind::is_less(how, b, a) ? b : a;
  if (how.operation == TDP_MOST) return Kind::is_less(how, a, b) ? b : a;
  if (how.operation == TDP_AND) return a && b;
  if (how.operation == TDP_OR) return a || b;
  return Kind::combine_bits(how, a, b);
}

/* A block's x runs along the elements, and its y along the workers. The grid's y divides the workers into
 * slices, each of which gives one row of `results`. Every slice has a worker, so no identity is needed. */
template <typename Kind>
__global__ void fold(tdp_combiner how, void *results, const void *partials, size_t workers, size_t length,
                     bool keeps_results) {
  __shared__ typename Kind::number totals[block_size];
  const size_t element = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
  const size_t first = blockIdx.y * blockDim.y + threadIdx.y, step = gridDim.y * blockDim.y;
  const unsigned own = threadIdx.y * blockDim.x + threadIdx.x;
  const bool has_work = element < length && first < workers;

  typename Kind::number total = has_work ? Kind::load(how, partials, first * length + element) : 0;
#pragma unroll 1
  for (size_t worker = first + step; has_work && worker < workers; worker += step)
    total = combine<Kind>(how, total, Kind::load(how, partials, worker * length + element));
#pragma unroll 1
  for (unsigned half = blockDim.y / 2; half > 0; half /= 2) {
    if (threadIdx.y >= half && threadIdx.y < 2 * half) totals[own] = total;
    __syncthreads();
    if (threadIdx.y < half && first + half < workers)
      total = combine<Kind>(how, total, totals[own + half * blockDim.x]);
  }
  if (!has_work || threadIdx.y > 0) return;
  const size_t place = blockIdx.y * length + element;
  Kind::store(how, results, place, keeps_results ? combine<Kind>(how, Kind::load(how, results, place), total) : total);
}

/* As many lanes along the workers as there are workers to give them, while a warp still reads whole lines. */
dim3 block_for(size_t workers, size_t length) {
  unsigned width = 1;
  while (width < block_size && width < length && (width < 32 || width * workers < block_size)) width *= 2;
  return dim3(width, block_size / width);
}

size_t blocks_across(dim3 block, size_t length) {
  return (length + block.x - 1) / block.x;
}

/* Enough to occupy the GPU, if each thread still has a few workers to fold. */
size_t slices_for(size_t workers, size_t length) {
  const dim3 block = block_for(workers, length);
  const size_t wanted = most_folded_on_host / blocks_across(block, length), possible = workers / (4 * block.y);
  return (size_t)tdp_most(1, tdp_least((long)wanted, (long)possible));
}

/* It does not wait: whatever reads the results comes later in the same queue. */
void launch(const tdp_call *call, tdp_combiner how, void *results, size_t slices, const void *partials, size_t workers,
            size_t length, bool keeps_results) {
  const void *kernel = how.kind == TDP_REAL ? (const void *)fold<reals> : (const void *)fold<integers>;
  const dim3 block = block_for(workers, length), grid((unsigned)blocks_across(block, length), (unsigned)slices);
  void *arguments[] = {&how, &results, &partials, &workers, &length, &keeps_results};
  tdp_check_cuda(call, cudaLaunchKernel(kernel, grid, block, arguments, 0, 0), "combine a reduction's results");
}

bool has_kernel(tdp_combiner how) {
  return how.kind != TDP_COMPLEX && how.size <= 8;
}

void *copy_to_host(const tdp_call *call, const void *target, size_t bytes) {
  void *copy = tdp_resize(call, nullptr, bytes);
  tdp_device_copy(call, copy, target, bytes);
  return copy;
}

void fold_on_host(const tdp_call *call, tdp_combiner how, void *result, const void *partials, size_t workers,
                  size_t length) {
  void *copy = copy_to_host(call, partials, workers * length * how.size);
  tdp_fold(call, how, result, copy, workers, length, length);
  free(copy);
}

}  // namespace

void tdp_device_combine(const tdp_call *call, tdp_combiner how, void *result, const void *partials, size_t workers) {
  const tdp_named_range range(call);
  if (workers > most_folded_on_host && has_kernel(how)) {
    const size_t slices = slices_for(workers, 1);
    void *totals = tdp_scratch(call, TDP_RUNTIME_SCRATCH, slices * how.size);
    launch(call, how, totals, slices, partials, workers, 1, false);
    partials = totals;
    workers = slices;
  }
  fold_on_host(call, how, result, partials, workers, 1);
}

void tdp_device_combine_arrays(const tdp_call *call, tdp_combiner how, void *result, const void *partials,
                               size_t workers, size_t length) {
  const tdp_named_range range(call);
  if (!has_kernel(how)) {
    void *copy = copy_to_host(call, result, length * how.size);
    fold_on_host(call, how, copy, partials, workers, length);
    tdp_device_copy(call, result, copy, length * how.size);
    free(copy);
    return;
  }
  const size_t slices = slices_for(workers, length);
  if (slices > 1) {
    void *totals = tdp_scratch(call, TDP_RUNTIME_SCRATCH, slices * length * how.size);
    launch(call, how, totals, slices, partials, workers, length, false);
    partials = totals;
    workers = slices;
  }
  launch(call, how, result, 1, partials, workers, length, true);
}

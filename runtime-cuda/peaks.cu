/* Measures the current GPU for the profiler, at exit. A measurement that fails gives zero. */
#include <cuda_runtime.h>

#include "common/profile/target.h"

namespace {

constexpr unsigned block_size = 256;
constexpr int chains = 8, rounds = 64;

/* Work grows until it takes this long, so a slow device is not kept for long either. */
constexpr float long_enough_milliseconds = 4;

__global__ void update(size_t count, double2 *data) {
  const size_t i = (size_t)blockIdx.x * block_size + threadIdx.x;
  if (i < count) data[i] = make_double2(data[i].x + 1, data[i].y + 1);
}

__global__ void calculate(double factor, double *never_written) {
  double values[chains], sum = 0;
  for (int chain = 0; chain < chains; chain++) values[chain] = chain + threadIdx.x;
#pragma unroll 16
  for (int round = 0; round < rounds; round++)
    for (int chain = 0; chain < chains; chain++) values[chain] = fma(values[chain], factor, 0.5);
  for (int chain = 0; chain < chains; chain++) sum += values[chain];
  if (sum < 0) *never_written = sum;
}

template <typename... Arguments>
cudaError_t launch(void (*kernel)(Arguments...), size_t threads, Arguments... arguments) {
  void *pointers[] = {&arguments...};
  const dim3 grid((unsigned)(threads / block_size));
  return cudaLaunchKernel((const void *)kernel, grid, dim3(block_size), pointers, 0, 0);
}

/* Items in a second: the best of three runs at the largest size, since smaller ones may fit in the cache. */
template <typename Work>
double rate_of(size_t items, size_t most, Work work) {
  cudaEvent_t before = nullptr, after = nullptr;
  double best = 0;
  bool is_well = cudaEventCreate(&before) == cudaSuccess && cudaEventCreate(&after) == cudaSuccess &&
                 work(items) == cudaSuccess;
  for (int trials = 0; is_well && trials < 3;) {
    float milliseconds = 0;
    is_well = cudaEventRecord(before, 0) == cudaSuccess && work(items) == cudaSuccess &&
              cudaEventRecord(after, 0) == cudaSuccess && cudaEventSynchronize(after) == cudaSuccess &&
              cudaEventElapsedTime(&milliseconds, before, after) == cudaSuccess;
    if (milliseconds < long_enough_milliseconds && 4 * items <= most) {
      items *= 4;
      best = trials = 0;
      continue;
    }
    if (milliseconds > 0 && items * 1e3 / milliseconds > best) best = items * 1e3 / milliseconds;
    trials++;
  }
  if (before) cudaEventDestroy(before);
  if (after) cudaEventDestroy(after);
  return is_well ? best : 0;
}

double link_bandwidth(void *device, size_t bytes) {
  void *host = nullptr;
  if (cudaHostAlloc(&host, bytes, cudaHostAllocDefault) != cudaSuccess) return 0;
  const auto copy_out = [&](size_t count) { return cudaMemcpy(host, device, count, cudaMemcpyDeviceToHost); };
  const auto copy_in = [&](size_t count) { return cudaMemcpy(device, host, count, cudaMemcpyHostToDevice); };
  const double out = rate_of(64 << 10, bytes, copy_out), in = rate_of(64 << 10, bytes, copy_in);
  cudaFreeHost(host);
  return in > out ? in : out;
}

}  // namespace

tdp_peaks tdp_device_measure_peaks(void) {
  tdp_peaks peaks = {0, 0, 0};
  double2 *data = nullptr;
  /* The program may not have freed its memory. */
  size_t bytes = 1 << 30;
  while (bytes >= 64 << 20 && cudaMalloc(&data, bytes) != cudaSuccess) bytes /= 4;
  if (bytes >= 64 << 20) {
    const auto run_update = [&](size_t count) { return launch(update, count, count, data); };
    const auto run_calculate = [&](size_t threads) { return launch(calculate, threads, 0.5, &data->x); };
    peaks.memory = 2 * sizeof *data * rate_of(4096, bytes / sizeof *data, run_update);
    peaks.flops = 2 * chains * rounds * rate_of(block_size, 1 << 28, run_calculate);
    peaks.link = link_bandwidth(data, 16 << 20);
    cudaFree(data);
  }
  /* An exit handler of the program's may still ask for errors. */
  cudaGetLastError();
  return peaks;
}

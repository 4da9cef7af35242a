/* Copies in streams: to and from the host, within a GPU, and between GPUs. */
#include <stdint.h>

#include "devices.h"
#include "kernels.cuh"
#include "profile.h"

namespace {

/* A copy engine is slow at short rows. All lengths are in words. */
__global__ void move_rows(size_t count, double *to, const double *from, size_t length, size_t to_pitch,
                          size_t from_pitch) {
  TDP_EACH(i, count) to[i / length * to_pitch + i % length] = from[i / length * from_pitch + i % length];
}

bool is_in_words(const tdp_move &move) {
  return ((uintptr_t)move.to | (uintptr_t)move.from | move.bytes | move.to_pitch | move.from_pitch) % sizeof(double) == 0;
}

void launch_rows(const tdp_call *call, const tdp_move &move, cudaStream_t stream) {
  const size_t word = sizeof(double);
  size_t length = move.bytes / word, count = length * move.rows;
  size_t to_pitch = move.to_pitch / word, from_pitch = move.from_pitch / word;
  void *arguments[] = {&count, (void *)&move.to, (void *)&move.from, &length, &to_pitch, &from_pitch};
  const dim3 grid(tdp_blocks_for(count)), block(tdp_block_size);
  tdp_check_cuda(call, cudaLaunchKernel((const void *)move_rows, grid, block, arguments, 0, stream), "launch its kernel");
}

/* Lets the current GPU reach a peer's memory, if the hardware can. If not, CUDA copies by way of the host. */
void connect(int gpu, int peer) {
  static uint64_t tried[TDP_MOST_DEVICES];
  int is_possible = 0;
  if (peer == gpu || __atomic_fetch_or(&tried[gpu], 1ull << peer, __ATOMIC_RELAXED) >> peer & 1) return;
  if (cudaDeviceCanAccessPeer(&is_possible, gpu, peer) != cudaSuccess || !is_possible) return;
  /* The program may have done it already, and checkTargetError must not find this. */
  if (cudaDeviceEnablePeerAccess(peer, 0) != cudaSuccess) cudaGetLastError();
}

void start(const tdp_call *call, const tdp_move &move, const tdp_queue &queue) {
  const bool has_host = move.to_device == TDP_HOST || move.from_device == TDP_HOST;
  const int to_gpu = has_host ? queue.gpu : tdp_gpu_of_device(move.to_device);
  const int from_gpu = has_host ? queue.gpu : tdp_gpu_of_device(move.from_device);
  if (!has_host && to_gpu == from_gpu && move.rows > 1 && is_in_words(move)) return launch_rows(call, move, queue.stream);
  connect(queue.gpu, to_gpu == queue.gpu ? from_gpu : to_gpu);
  for (size_t row = 0; row < move.rows; row++) {
    char *to = move.to + row * move.to_pitch;
    const char *from = move.from + row * move.from_pitch;
    const cudaError_t status = to_gpu == from_gpu
                                   ? cudaMemcpyAsync(to, from, move.bytes, cudaMemcpyDefault, queue.stream)
                                   : cudaMemcpyPeerAsync(to, to_gpu, from, from_gpu, move.bytes, queue.stream);
    tdp_check_cuda(call, status, "copy");
  }
}

}  // namespace

void tdp_device_start_move(const tdp_call *call, const tdp_move *move) {
  const tdp_named_range range(call);
  const tdp_queue queue = tdp_current_queue(call);
  const bool is_timed = tdp_is_profiling && !tdp_has_failed();
  tdp_record *const record = is_timed ? tdp_record_of_work(call, tdp_kind_of_move(move)) : nullptr;
  if (record)
    tdp_before_timed_launch(call, queue, record, {(double)(move->rows * move->bytes), 0, TDP_IS_EXACT, TDP_IS_UNKNOWN});
  start(call, *move, queue);
  if (record) tdp_after_timed_launch(call, queue);
}

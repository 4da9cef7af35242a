#include "scratch.h"

#include <pthread.h>
#include <stdlib.h>

#include "devices.h"
#include "errors.h"

namespace {

/* Kernels in different streams may run at once, so each stream has its own. */
struct scratch_buffer {
  scratch_buffer *next;
  tdp_scratch_use use;
  int gpu, queue_number;
  cudaStream_t stream;
  void *memory;
  size_t bytes;
};

__thread scratch_buffer *buffers;
pthread_key_t thread_end;
pthread_once_t thread_end_once = PTHREAD_ONCE_INIT;
bool has_thread_end;

/* No call of the user's is running to blame for a failure; a lasting one shows in the next call. */
void free_buffers(void *) {
  while (scratch_buffer *buffer = buffers) {
    buffers = buffer->next;
    if (buffer->memory) cudaFree(buffer->memory);
    free(buffer);
  }
}

scratch_buffer &buffer_for(const tdp_call *call, tdp_scratch_use use, const tdp_queue &queue) {
  for (scratch_buffer *it = buffers; it; it = it->next)
    if (it->use == use && it->gpu == queue.gpu && it->queue_number == queue.number) return *it;
  scratch_buffer *added = (scratch_buffer *)tdp_resize(call, nullptr, sizeof *added);
  *added = {buffers, use, queue.gpu, queue.number, queue.stream, nullptr, 0};
  pthread_once(&thread_end_once, [] { has_thread_end = pthread_key_create(&thread_end, free_buffers) == 0; });
  if (has_thread_end) pthread_setspecific(thread_end, added);
  return *(buffers = added);
}

}  // namespace

void *tdp_scratch(const tdp_call *call, tdp_scratch_use use, size_t bytes) {
  const size_t smallest = 16 * 1024;
  const tdp_queue queue = tdp_current_queue(call);
  scratch_buffer &buffer = buffer_for(call, use, queue);
  /* With very many streams, several have one number. */
  if (buffer.stream != queue.stream) tdp_finish_launches(call);
  buffer.stream = queue.stream;
  if (buffer.memory && buffer.bytes >= bytes) return buffer.memory;

  if (buffer.memory) tdp_device_free(call, TDP_TARGET_MEMORY, buffer.memory);
  buffer.bytes = bytes < smallest ? smallest : bytes;
  buffer.memory = tdp_device_allocate(call, TDP_TARGET_MEMORY, buffer.bytes);
  if (!buffer.memory) tdp_fail(call, "cannot allocate %zu bytes of working memory on the GPU", buffer.bytes);
  return buffer.memory;
}

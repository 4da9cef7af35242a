/* CUDA gives each kernel the stack that it needs, unless recursion hides that. Then it gives 1 KB. */
#include "stack.h"

#include <stdlib.h>

#include "errors.h"

/* The link defines this if a kernel can reach a recursive function. */
extern "C" __attribute__((weak)) const char tdp_device_code_recurses[];

namespace {

/* Every thread that can be resident gets this much: 2 GB in all on a GPU with 132 multiprocessors. */
constexpr long bytes_for_recursion = 8 << 10;
constexpr long most_bytes = 512 << 10;

/* Zero if CUDA's choice will do. */
long read_wanted_bytes() {
  const char *text = getenv("TARGETDP_GPU_STACK_BYTES");
  if (!text || !*text) return tdp_device_code_recurses ? bytes_for_recursion : 0;
  char *end;
  const long bytes = strtol(text, &end, 10);
  const tdp_call variable = {"TARGETDP_GPU_STACK_BYTES", nullptr, 0};
  if (*end || bytes < 0 || bytes > most_bytes)
    tdp_fail(&variable, "'%s' is not a number of bytes up to %ld", text, most_bytes);
  return bytes;
}

long wanted_bytes() {
  static long known = -1;
  long bytes = __atomic_load_n(&known, __ATOMIC_RELAXED);
  if (bytes < 0) __atomic_store_n(&known, bytes = read_wanted_bytes(), __ATOMIC_RELAXED);
  return bytes;
}

}  // namespace

void tdp_size_stack(const tdp_call *call) {
  const size_t wanted = wanted_bytes();
  if (wanted == 0) return;
  /* The program may have chosen another GPU, reset this one, or set a larger limit itself. */
  size_t limit = 0;
  tdp_check_cuda(call, cudaDeviceGetLimit(&limit, cudaLimitStackSize), "ask about the GPU's stack");
  if (limit >= wanted) return;
  tdp_finish_launches(call);
  const cudaError_t status = cudaDeviceSetLimit(cudaLimitStackSize, wanted);
  if (status != cudaSuccess)
    tdp_fail(call, "cannot give each GPU thread a stack of %zu bytes (%s); set TARGETDP_GPU_STACK_BYTES to less",
             wanted, cudaGetErrorString(status));
}

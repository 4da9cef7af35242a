/* Chooses, before main, which build of each kernel this processor runs. */
#include <stdlib.h>
#include <string.h>

#include "common/call.h"
#include "targetdp/lowered.h"

int tdp_isa = TDP_ISA_BASELINE;

static int widest_supported(void) {
#if defined __x86_64__ || defined __i386__
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    const bool has_avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
                            __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw");
    return has_avx512 ? TDP_ISA_AVX512 : TDP_ISA_AVX2;
  }
#endif
  return TDP_ISA_BASELINE;
}

static int widest_allowed(void) {
  const char *name = getenv("TARGETDP_ISA");
  if (!name || !*name || strcmp(name, "avx512") == 0) return TDP_ISA_AVX512;
  if (strcmp(name, "avx2") == 0) return TDP_ISA_AVX2;
  if (strcmp(name, "baseline") == 0) return TDP_ISA_BASELINE;
  tdp_fail(&(tdp_call){"TARGETDP_ISA", NULL, 0}, "unknown value '%s'; use baseline, avx2 or avx512", name);
}

/* The earliest priority, since a program's own constructors may launch kernels. */
__attribute__((constructor(101))) static void choose_isa(void) {
  const int supported = widest_supported(), allowed = widest_allowed();
  tdp_isa = supported < allowed ? supported : allowed;
}

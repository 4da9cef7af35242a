/* CUDA's functions, for a unified program whose libraries must share one CUDA runtime. Each passes its call on
 * to the shared library, if that can be loaded. The link compiles this file, and lists the functions. */
#include <dlfcn.h>
#include <string.h>

#include "unified/choice.h"
#include "unified/forward.h"

#ifndef TDP_CUDA_CALLS
#define TDP_CUDA_CALLS(X) X(cudaGetDeviceCount)
#endif

/* By its name first, so that the copy that is already loaded or on LD_LIBRARY_PATH wins. */
static void *open_library(void) {
#ifdef TDP_CUDART
  const char *const names[] = {strrchr(TDP_CUDART, '/') + 1, TDP_CUDART};
#else
  const char *const names[] = {"libcudart.so.13", "libcudart.so.12"};
#endif
  void *library = dlopen(names[0], RTLD_NOW | RTLD_NODELETE);
  return library ? library : dlopen(names[1], RTLD_NOW | RTLD_NODELETE);
}

static __attribute__((noinline)) tdp_any_function *find(tdp_any_function **known, const char *name) {
  static char is_missing;
  tdp_any_function *found = __atomic_load_n(known, __ATOMIC_ACQUIRE);
  if (found || __atomic_load_n(&is_missing, __ATOMIC_RELAXED)) return found;
  void *library = open_library();
  if (library) __atomic_store_n(known, found = (tdp_any_function *)dlsym(library, name), __ATOMIC_RELEASE);
  else __atomic_store_n(&is_missing, 1, __ATOMIC_RELAXED);
  /* The program's own dlerror must not hear of this. */
  dlerror();
  return found;
}

/* Without the library, only the registration of kernels and the search for a GPU are ever called. */
#define DEFINE(name) \
  __attribute__((visibility("hidden"))) intptr_t name(TDP_ANY_PARAMETERS) { \
    static tdp_any_function *known; \
    tdp_any_function *const real = find(&known, #name); \
    return real ? real(TDP_SAME_ARGUMENTS) : TDP_NO_CUDA_LIBRARY; \
  }

TDP_CUDA_CALLS(DEFINE)

/* Leads each name of the target interface to the chosen side. The link lists the names, which are those that both
 * sides define, and has the common code use `(*tdp_chosen_NAME())` for `tdp_NAME`. */
#include "forward.h"

#ifndef TDP_INTERFACE
#define TDP_INTERFACE(X) X(default_teams)
#define TDP_PUBLIC_INTERFACE TDP_INTERFACE
#endif

/* The headers would give the names below their real types. */
int tdp_uses_gpu(void);

/* Only the addresses matter here. The callers know the types. */
#define DEFINE_CHOOSER(name) \
  extern char tdp_cpu_##name[], tdp_cuda_##name[]; \
  void *tdp_chosen_##name(void) { return tdp_uses_gpu() ? tdp_cuda_##name : tdp_cpu_##name; }

TDP_INTERFACE(DEFINE_CHOOSER)

/* Lowered code calls some of the functions itself, so those need their plain names too. */
#define DEFINE_FORWARDER(name) \
  intptr_t tdp_##name(TDP_ANY_PARAMETERS) { return ((tdp_any_function *)tdp_chosen_##name())(TDP_SAME_ARGUMENTS); }

TDP_PUBLIC_INTERFACE(DEFINE_FORWARDER)

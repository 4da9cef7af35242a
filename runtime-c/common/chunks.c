/* What lowered TLP and ILP loops need on every target. */
#include <inttypes.h>

#include "call.h"
#include "targetdp/lowered.h"

__thread int tdp_skipped_lanes __attribute__((tls_model("initial-exec")));

void tdp_extent_too_large(const char *file, int line, uint64_t extent, const char *index_type) {
  tdp_fail(&(tdp_call){"__targetTLP__", file, line},
           "the extent %" PRIu64 " is too large for an index of type %s; use a wider type", extent, index_type);
}

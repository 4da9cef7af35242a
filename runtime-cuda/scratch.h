/* Device memory that a host thread reuses from call to call, since cudaMalloc is slow and waits. */
#ifndef TDP_SCRATCH_H
#define TDP_SCRATCH_H

#include "common/call.h"

enum tdp_scratch_use { TDP_FRAME_SCRATCH, TDP_RUNTIME_SCRATCH };

/* Valid until this thread next asks for the same use in the same stream. */
extern "C" void *tdp_scratch(const tdp_call *call, tdp_scratch_use use, size_t bytes);

#endif

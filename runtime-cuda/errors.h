/* Checking CUDA calls, and blaming the right line of the user's program. */
#ifndef TDP_ERRORS_H
#define TDP_ERRORS_H

#include <cuda_runtime.h>

#include "common/device.h"

extern "C" {

/* Fails unless there is a GPU to use. Comes before the first CUDA call that serves `call`. */
void tdp_require_gpu(const tdp_call *call);

/* Fails unless `status` is success. `action` completes "cannot ...". */
void tdp_check_cuda(const tdp_call *call, cudaError_t status, const char *action);

/* Records a launch of the user's, which is blamed if a later call finds that a kernel failed. */
void tdp_note_launch(const tdp_call *launch, int gpu);

/* Requires a GPU, and waits if a launch of the user's may still be running on the current one. */
void tdp_finish_launches(const tdp_call *call);

}

#endif

/* Sharing the runtime's own work among OpenMP threads. */
#ifndef TDP_THREADS_H
#define TDP_THREADS_H

#include <stddef.h>

typedef void tdp_task(const void *job, size_t first, size_t end);

/* Runs `task` over the items from 0 up to `count`. Threads get the shares that a TLP gives them, so a
 * page is first touched by the thread that will use it. A job of few bytes starts no team. */
void tdp_share_out(tdp_task *task, const void *job, size_t count, size_t bytes_per_item);

/* For data that a kernel has just written. The team is awake, and has the data in its own caches. */
void tdp_share_out_after_kernel(tdp_task *task, const void *job, size_t count, size_t bytes_per_item);

#endif

/* The timeline, in the JSON form of Chrome's Trace Event Format. */
#ifndef TDP_PROFILE_TRACE_H
#define TDP_PROFILE_TRACE_H

#include "records.h"

enum { TDP_ON_THIS_THREAD = -1 };

#define TDP_TRACE_START "[\n{\"name\":\"process_name\""

void tdp_start_trace(void);
void tdp_finish_trace(void);

/* These need the lock. `device` is a GPU's number, or TDP_ON_THIS_THREAD. */
bool tdp_is_tracing(void);
void tdp_trace(tdp_record *record, tdp_cost cost, int device, int64_t started, int64_t nanoseconds);

#endif

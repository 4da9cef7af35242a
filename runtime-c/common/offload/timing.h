/* The table of times that `-ta=...,time` prints at exit. */
#ifndef TDP_OFFLOAD_TIMING_H
#define TDP_OFFLOAD_TIMING_H

#include "target.h"

/* One directive's totals. */
typedef struct tdp_timing tdp_timing;

/* Null unless the construct is TDP_TIMED. The functions below accept null, and then do nothing. */
tdp_timing *tdp_timing_of(const tdp_call *call, const tdp_construct *construct);

void tdp_count_run(tdp_timing *timing);

/* Gives the `started` of the next two. */
double tdp_start_clock(const tdp_timing *timing);
void tdp_time_kernels(tdp_timing *timing, double started);
void tdp_time_transfer(tdp_timing *timing, double started, tdp_direction direction, size_t bytes);

#endif

/* What a target provides for the profiler. cpu/profile.c serves any target whose kernels run on the host. */
#ifndef TDP_PROFILE_TARGET_H
#define TDP_PROFILE_TARGET_H

#include "common/call.h"

#ifdef __cplusplus
extern "C" {
#endif

/* In a second. Each is zero if it is not known. */
typedef struct {
  double memory; /* bytes read plus bytes written, by kernels */
  double link;   /* bytes copied from the host to the target, or back */
  double flops;  /* in double precision */
} tdp_peaks;

typedef struct {
  bool is_gpu;
  char name[300];
} tdp_machine;

/* Waits for earlier launches, and gives their times to tdp_note_kernel. */
void tdp_device_settle(const tdp_call *call);

/* These run at exit, and so never fail. The first also settles what it can. */
tdp_machine tdp_device_finish_profile(void);
tdp_peaks tdp_device_measure_peaks(void);

#ifdef __cplusplus
}
#endif

#endif

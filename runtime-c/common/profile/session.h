/* The profiler's state, from before main until exit. */
#ifndef TDP_PROFILE_SESSION_H
#define TDP_PROFILE_SESSION_H

#include "settings.h"

typedef struct {
  tdp_settings settings;
  int64_t started, ended;
  int64_t clock_cost; /* what reading the clock adds to a time */
  tdp_machine machine;
  tdp_peaks peaks;
} tdp_session;

extern tdp_session tdp_profile;

/* Reads the environment. Each copy of the runtime calls it, and only the first call counts. */
void tdp_start_profiling(void);

/* One lock guards all records and the trace. This gives false, without the lock, once the profile is written. */
bool tdp_lock_profile(void);
void tdp_unlock_profile(void);

/* Called when the target has first been used, so that it is still there when we measure it at exit. */
void tdp_arrange_to_measure(void);

#endif

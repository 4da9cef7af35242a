/* What the environment asks of the profiler. */
#ifndef TDP_PROFILE_SETTINGS_H
#define TDP_PROFILE_SETTINGS_H

#include "profile.h"
#include "target.h"

typedef struct {
  bool prints_table;
  const char *profile_path, *trace_path; /* absolute, or null */
  const char *program, *directory;
  long rank; /* negative outside a parallel job */
  long most_events;
  tdp_peaks peaks;
} tdp_settings;

/* Stops the program if a value is bad, or a file cannot be written. */
tdp_settings tdp_read_settings(void);

#endif

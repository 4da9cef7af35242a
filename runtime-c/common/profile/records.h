/* The totals for each kernel and each line's transfers. Unless it says otherwise, a function needs the lock. */
#ifndef TDP_PROFILE_RECORDS_H
#define TDP_PROFILE_RECORDS_H

#include "session.h"

enum { TDP_REMEMBERED_LAUNCHES = 4 };

/* A cost, with the extent and values that it is for. */
typedef struct {
  long *values;
  tdp_cost cost;
} tdp_known_cost;

/* Launches so short that timing each would slow them. They are like the last one that was timed. */
typedef struct {
  const void *thread; /* the only one that may skip the clock, and that writes the rest of this */
  int granted, left;
  int64_t nanoseconds;
  tdp_known_cost launch;
} tdp_sampling;

struct tdp_record {
  tdp_record *next;
  tdp_work_kind kind;
  char *name, *variable, *file, *model; /* copies, each empty if there is none */
  int line;
  uint64_t calls, untimed_calls;
  int64_t nanoseconds, least, most;
  tdp_cost total;
  char *trace_prefix;

  int value_count;
  uint64_t evaluations;
  int64_t evaluation_time;
  tdp_known_cost known[TDP_REMEMBERED_LAUNCHES];
  tdp_sampling sampling;
};

/* The translator's remarks on one file, as JSON. */
typedef struct tdp_notes {
  struct tdp_notes *next;
  char *json;
} tdp_notes;

extern tdp_notes *tdp_all_notes;

const char *tdp_name_of_kind(tdp_work_kind kind);

void tdp_add_run(tdp_record *record, tdp_cost cost, int64_t nanoseconds);

/* Adds the launches that have skipped the clock, and allows no more. */
void tdp_settle_sampling(tdp_record *record);

/* Those that have run, longest first, in an array to free. For after the profile is closed, with no lock. */
tdp_record **tdp_sorted_records(size_t *count);

#endif

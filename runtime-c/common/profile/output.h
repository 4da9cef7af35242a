/* What is made of the records at exit. They come longest first. */
#ifndef TDP_PROFILE_OUTPUT_H
#define TDP_PROFILE_OUTPUT_H

#include "records.h"

void tdp_print_table(tdp_record *const *records, size_t count);
void tdp_save_profile(tdp_record *const *records, size_t count);

/* In nanoseconds. Copies are those between the host and the target. */
typedef struct {
  int64_t all, copies;
  int64_t least_advised; /* a copy that takes less gets no advice */
} tdp_times;

tdp_times tdp_times_of(tdp_record *const *records, size_t count);

/* The bytes in a second that this machine could reach for such work, or zero. */
double tdp_peak_for(const tdp_record *record);

/* What to do about one of the longest copies of a run in which copies dominate. Null for all else. */
const char *tdp_advice_for(const tdp_record *record, tdp_times times);

#endif

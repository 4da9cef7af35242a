/* The table that TARGETDP_PROFILE=1 prints. */
#include <stdio.h>
#include <stdlib.h>

#include "output.h"
#include "text.h"

typedef struct {
  char text[40];
} cell;

static const char *const marks[] = {[TDP_IS_EXACT] = "", [TDP_IS_APPROXIMATE] = "~", [TDP_IS_INCOMPLETE] = ">"};

/* With three digits, and the unit that suits. */
static cell scaled(const char *mark, double value, const char *const *units) {
  cell result;
  bool is_whole = units[1] != NULL;
  for (; value >= 999.5 && units[1]; units++) value /= 1000, is_whole = false;
  const int decimals = is_whole || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
  snprintf(result.text, sizeof result.text, "%s%.*f%s", mark, decimals, value, *units);
  return result;
}

static cell time_cell(double nanoseconds) {
  return scaled("", nanoseconds, (const char *const[]){" ns", " us", " ms", " s", NULL});
}

static cell rate_cell(const char *mark, double in_a_nanosecond) {
  return scaled(mark, in_a_nanosecond, (const char *const[]){"", NULL});
}

static cell percent_cell(const char *mark, double fraction) {
  cell result;
  snprintf(result.text, sizeof result.text, "%s%.0f%%", mark, 100 * fraction);
  return result;
}

static bool is_known(double count, tdp_certainty certainty) {
  return certainty < TDP_IS_INCOMPLETE || (certainty == TDP_IS_INCOMPLETE && count > 0);
}

static void append_subject(tdp_text *text, const tdp_record *record) {
  tdp_append(text, "%s", record->name);
  if (*record->variable) tdp_append(text, " (%s)", record->variable);
  if (*record->file) tdp_append(text, " at %s:%d", record->file, record->line);
}

#define ROW "%8s %5s %9s %8s %9s %7s %7s %7s  %-9s "

static void append_row(tdp_text *text, const tdp_record *record, tdp_times times) {
  const tdp_cost total = record->total;
  const double time = record->nanoseconds > 0 ? (double)record->nanoseconds : 1, peak = tdp_peak_for(record);
  cell calls, bytes = {"?"}, rate = {"?"}, of_peak = {"?"}, flops = {"?"};
  snprintf(calls.text, sizeof calls.text, "%llu", (unsigned long long)record->calls);
  if (is_known(total.bytes, total.of_bytes)) {
    const char *mark = marks[total.of_bytes];
    bytes = scaled(mark, total.bytes, (const char *const[]){" B", " kB", " MB", " GB", " TB", " PB", NULL});
    rate = rate_cell(mark, total.bytes / time);
    if (peak > 0) of_peak = percent_cell(mark, total.bytes / time * 1e9 / peak);
  }
  if (record->kind != TDP_KERNEL)
    flops = (cell){""};
  else if (is_known(total.flops, total.of_flops))
    flops = rate_cell(marks[total.of_flops], total.flops / time);
  tdp_append(text, ROW, time_cell(time).text, percent_cell("", time / (times.all > 0 ? (double)times.all : 1)).text,
             calls.text, time_cell(time / (double)record->calls).text, bytes.text, rate.text, of_peak.text, flops.text,
             tdp_name_of_kind(record->kind));
  append_subject(text, record);
  tdp_append(text, "\n");
}

static void append_heading(tdp_text *text, tdp_times times) {
  const tdp_session *run = &tdp_profile;
  tdp_append(text, "On %s. The run took %s, and the work below %s.\n", run->machine.name,
             time_cell((double)(run->ended - run->started)).text, time_cell((double)times.all).text);
  if (run->peaks.memory == 0) return;
  tdp_append(text, "%s peaks: %s GB/s in memory", run->settings.peaks.memory > 0 ? "Given" : "Measured",
             rate_cell("", run->peaks.memory / 1e9).text);
  if (run->peaks.link > 0) tdp_append(text, ", %s GB/s to or from the host", rate_cell("", run->peaks.link / 1e9).text);
  if (run->peaks.flops > 0) tdp_append(text, ", %s GFLOP/s in doubles", rate_cell("", run->peaks.flops / 1e9).text);
  tdp_append(text, ".\n");
}

static void append_legend(tdp_text *text, tdp_record *const *records, size_t count) {
  bool has_doubt = false, exceeds_peak = false;
  for (size_t i = 0; i < count; i++) {
    const tdp_record *it = records[i];
    has_doubt |= it->kind == TDP_KERNEL && (it->total.of_bytes != TDP_IS_EXACT || it->total.of_flops != TDP_IS_EXACT);
    exceeds_peak |= tdp_peak_for(it) > 0 && it->total.bytes * 1e9 > 1.005 * tdp_peak_for(it) * (double)it->nanoseconds;
  }
  if (has_doubt || exceeds_peak) tdp_append(text, "\n");
  if (has_doubt)
    tdp_append(text, "~ is an estimate, > leaves out code that the translator could not follow, and ? is unknown.\n");
  if (exceeds_peak)
    tdp_append(text, "More than 100%% of the peak means that the data was in cache, or was overestimated.\n");
}

static void append_advice(tdp_text *text, tdp_record *const *records, size_t count, tdp_times times) {
  if (2 * times.copies <= times.all) return;
  tdp_append(text, "\nTransfers dominate: they take %s of this time.\n",
             percent_cell("", (double)times.copies / (double)times.all).text);
  for (size_t i = 0; i < count; i++) {
    const char *advice = tdp_advice_for(records[i], times);
    if (!advice) continue;
    tdp_append(text, "  %s: ", tdp_name_of_kind(records[i]->kind));
    append_subject(text, records[i]);
    tdp_append(text, "\n    %s\n", advice);
  }
}

void tdp_print_table(tdp_record *const *records, size_t count) {
  const tdp_times times = tdp_times_of(records, count);
  tdp_text text = {0};
  tdp_append(&text, "\ntargetDP profile of %s", tdp_profile.settings.program);
  if (tdp_profile.settings.rank >= 0) tdp_append(&text, ", rank %ld", tdp_profile.settings.rank);
  tdp_append(&text, count ? "\n" : ": no kernel or transfer ran.\n");
  if (count) {
    append_heading(&text, times);
    tdp_append(&text, "\n" ROW "what\n", "time", "share", "calls", "each", "bytes", "GB/s", "of peak", "GFLOP/s",
               "kind");
  }
  for (size_t i = 0; i < count; i++) append_row(&text, records[i], times);
  append_legend(&text, records, count);
  append_advice(&text, records, count, times);
  /* In one piece and after the program's own output, so that those of several processes do not mix. */
  fflush(stdout);
  fputs(text.start, stderr);
  free(text.start);
}

/* The profile as JSON. docs/profiling.md describes it, and src/profile/saved.rs reads it. */
#define _POSIX_C_SOURCE 200809L
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "output.h"
#include "text.h"

/* It rises when a field changes its meaning or goes away, and not when one is added. */
enum { FORMAT_VERSION = 1 };

static void append_field(tdp_text *text, const char *before, const char *name, const char *value) {
  tdp_append(text, "%s\"%s\": ", before, name);
  tdp_append_string(text, value);
}

static void append_record(tdp_text *text, const tdp_record *record, tdp_times times) {
  static const char *const certainties[] = {"exact", "approximate", "incomplete", "unknown"};
  const char *advice = tdp_advice_for(record, times);
  append_field(text, "{", "kind", tdp_name_of_kind(record->kind));
  append_field(text, ", ", "name", record->name);
  append_field(text, ", ", "variable", record->variable);
  append_field(text, ", ", "file", record->file);
  tdp_append(text, ", \"line\": %d, \"calls\": %llu, \"untimed_calls\": %llu", record->line,
             (unsigned long long)record->calls, (unsigned long long)record->untimed_calls);
  tdp_append(text, ", \"nanoseconds\": %lld, \"shortest\": %lld, \"longest\": %lld", (long long)record->nanoseconds,
             (long long)record->least, (long long)record->most);
  tdp_append(text, ", \"bytes\": %.0f, \"bytes_are\": \"%s\", \"flops\": %.0f, \"flops_are\": \"%s\", \"peak\": %.0f",
             record->total.bytes, certainties[record->total.of_bytes], record->total.flops,
             certainties[record->total.of_flops], tdp_peak_for(record));
  if (advice) append_field(text, ", ", "advice", advice);
  tdp_append(text, "}");
}

void tdp_save_profile(tdp_record *const *records, size_t count) {
  const tdp_session *run = &tdp_profile;
  const tdp_times times = tdp_times_of(records, count);
  tdp_text text = {0};
  tdp_append(&text, "{\n\"format\": \"targetdp-profile\",\n\"version\": %d", FORMAT_VERSION);
  append_field(&text, ",\n", "program", run->settings.program);
  append_field(&text, ",\n", "directory", run->settings.directory);
  append_field(&text, ",\n", "machine", run->machine.name);
  tdp_append(&text, ",\n\"process\": %ld", (long)getpid());
  if (run->settings.rank >= 0) tdp_append(&text, ",\n\"rank\": %ld", run->settings.rank);
  tdp_append(&text, ",\n\"nanoseconds\": %lld", (long long)(run->ended - run->started));
  tdp_append(&text, ",\n\"peaks\": {\"memory\": %.0f, \"link\": %.0f, \"flops\": %.0f, \"are_measured\": %s}",
             run->peaks.memory, run->peaks.link, run->peaks.flops, run->settings.peaks.memory > 0 ? "false" : "true");
  tdp_append(&text, ",\n\"rows\": [");
  for (size_t i = 0; i < count; i++) {
    tdp_append(&text, i ? ",\n" : "\n");
    append_record(&text, records[i], times);
  }
  tdp_append(&text, "\n],\n\"notes\": [");
  for (const tdp_notes *it = tdp_all_notes; it; it = it->next)
    tdp_append(&text, "\n%s%s", it->json, it->next ? "," : "");
  tdp_append(&text, "\n]\n}\n");
  if (!tdp_write_file(run->settings.profile_path, O_TRUNC, &text))
    fprintf(stderr, "TARGETDP_PROFILE: cannot write '%s': %s\n", run->settings.profile_path, strerror(errno));
  free(text.start);
}

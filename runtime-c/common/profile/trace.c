/* Events go to the file a buffer at a time. The format lets the closing bracket be missing, so the trace of a
 * program that was killed still opens. */
#define _POSIX_C_SOURCE 200809L
#include "trace.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "text.h"

enum { BUFFER_BYTES = 256 << 10, FIRST_THREAD_TRACK = 10000 };

/* Slow kernels would take minutes to fill the buffer. */
enum { LONGEST_WAIT_NANOSECONDS = 1000000000 };

static tdp_text buffer;
static int64_t origin, flushed_at;
static bool is_open;
static long process, events, lost_events;
static int thread_count;
static uint64_t named_streams[TDP_MOST_DEVICES];
static __thread int thread_track;

static void flush(void) {
  const int programs_errno = errno;
  if (is_open && !tdp_write_file(tdp_profile.settings.trace_path, O_APPEND, &buffer)) {
    fprintf(stderr, "TARGETDP_TRACE: cannot write '%s': %s\n", tdp_profile.settings.trace_path, strerror(errno));
    is_open = false;
  }
  buffer.length = 0;
  flushed_at = tdp_now();
  errno = programs_errno;
}

/* The clock that nodes share. Whole dates have more digits than a reader's doubles. */
static int64_t last_midnight(void) {
  struct timespec date;
  clock_gettime(CLOCK_REALTIME, &date);
  return tdp_now() - (int64_t)(date.tv_sec % (24 * 60 * 60)) * 1000000000 - date.tv_nsec;
}

void tdp_start_trace(void) {
  if (!tdp_profile.settings.trace_path) return;
  is_open = true;
  /* The traces of a job's ranks can be joined, though two nodes may use one process number. */
  const long rank = tdp_profile.settings.rank;
  process = rank < 0 ? (long)getpid() : rank + 1;
  origin = rank < 0 ? tdp_profile.started : last_midnight();
  tdp_text name = {0};
  if (rank >= 0) tdp_append(&name, "rank %ld of ", rank);
  tdp_append(&name, "%s", tdp_profile.settings.program);
  tdp_append(&buffer, TDP_TRACE_START ",\"ph\":\"M\",\"pid\":%ld,\"args\":{\"name\":", process);
  tdp_append_string(&buffer, name.start);
  free(name.start);
  tdp_append(&buffer, "}}");
  flush();
}

static void name_track(int track, const char *what, int number) {
  tdp_append(&buffer, ",\n{\"name\":\"thread_name\",\"ph\":\"M\",\"pid\":%ld,\"tid\":%d,\"args\":{\"name\":\"%s %d\"}}",
             process, track, what, number);
}

static int track_of(int device) {
  if (device == TDP_ON_THIS_THREAD) {
    if (thread_track) return thread_track;
    thread_track = FIRST_THREAD_TRACK + thread_count;
    name_track(thread_track, "host thread", thread_count++);
    return thread_track;
  }
  const int gpu = device % TDP_MOST_DEVICES, stream = device / TDP_MOST_DEVICES;
  if (!(named_streams[gpu] >> stream & 1)) {
    char of_gpu[32];
    snprintf(of_gpu, sizeof of_gpu, "GPU %d, stream", gpu);
    name_track(device + 1, stream ? of_gpu : "GPU", stream ? stream : gpu);
  }
  named_streams[gpu] |= (uint64_t)1 << stream;
  return device + 1;
}

/* What all of a record's events start with. It ends inside their arguments. */
static char *prefix_of(const tdp_record *record) {
  tdp_text prefix = {0}, name = {0};
  tdp_append(&name, "%s", record->name);
  if (*record->variable) tdp_append(&name, " (%s)", record->variable);
  tdp_append(&prefix, ",\n{\"name\":");
  tdp_append_string(&prefix, name.start);
  tdp_append(&prefix, ",\"cat\":\"%s\",\"ph\":\"X\",\"pid\":%ld,\"args\":{\"file\":",
             tdp_name_of_kind(record->kind), process);
  tdp_append_string(&prefix, record->file);
  tdp_append(&prefix, ",\"line\":%d", record->line);
  free(name.start);
  return prefix.start;
}

bool tdp_is_tracing(void) {
  return is_open;
}

void tdp_trace(tdp_record *record, tdp_cost cost, int device, int64_t started, int64_t nanoseconds) {
  if (!is_open) return;
  if (events == tdp_profile.settings.most_events) {
    lost_events++;
    return;
  }
  events++;
  const int track = track_of(device);
  const long long since = started - origin, length = nanoseconds;
  if (!record->trace_prefix) record->trace_prefix = prefix_of(record);
  tdp_append(&buffer, "%s", record->trace_prefix);
  if (cost.of_bytes != TDP_IS_UNKNOWN && cost.bytes < 1e19)
    tdp_append(&buffer, ",\"bytes\":%llu", (unsigned long long)cost.bytes);
  tdp_append(&buffer, "},\"tid\":%d,\"ts\":%lld.%03lld,\"dur\":%lld.%03lld}", track, since / 1000, since % 1000,
             length / 1000, length % 1000);
  if (buffer.length >= BUFFER_BYTES || started + nanoseconds - flushed_at >= LONGEST_WAIT_NANOSECONDS) flush();
}

void tdp_finish_trace(void) {
  if (!is_open) return;
  tdp_append(&buffer, "\n]\n");
  flush();
  if (lost_events)
    fprintf(stderr,
            "TARGETDP_TRACE: the trace has the first %ld events, and lacks %ld more; "
            "TARGETDP_TRACE_EVENTS sets the limit\n",
            events, lost_events);
}

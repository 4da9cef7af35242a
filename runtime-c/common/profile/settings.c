#define _GNU_SOURCE
#include "settings.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "text.h"
#include "trace.h"

enum { DEFAULT_MOST_EVENTS = 1000000 };

#define VARIABLE(name) (&(tdp_call){name, NULL, 0})

static const char *value_of(const char *variable) {
  const char *value = getenv(variable);
  return value && *value ? value : NULL;
}

static bool read_count(const char *text, long *count) {
  char *end;
  errno = 0;
  *count = strtol(text, &end, 10);
  return end != text && !*end && *count >= 0 && errno == 0;
}

static long rank_in_job(void) {
  static const char *const variables[] = {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "MV2_COMM_WORLD_RANK",
                                          "SLURM_PROCID"};
  long rank;
  for (size_t i = 0; i < sizeof variables / sizeof *variables; i++)
    if (value_of(variables[i]) && read_count(value_of(variables[i]), &rank)) return rank;
  return -1;
}

static bool is_json(const char *name) {
  const char *suffix = strrchr(name, '.');
  return suffix && strcmp(suffix, ".json") == 0;
}

static bool is_switch(const char *value) {
  static const char *const words[] = {"on", "off", "yes", "no", "true", "false"};
  for (size_t i = 0; i < sizeof words / sizeof *words; i++)
    if (strcasecmp(value, words[i]) == 0) return true;
  long number;
  return read_count(value, &number);
}

/* A slip in the name must not cost the user a source file. */
static bool holds_other_data(const char *path) {
  struct stat facts;
  if (stat(path, &facts) != 0) return false;
  if (!S_ISREG(facts.st_mode)) return true;
  char start[sizeof TDP_TRACE_START] = "";
  FILE *file = fopen(path, "r");
  const size_t length = file ? fread(start, 1, sizeof start - 1, file) : 0;
  if (file) fclose(file);
  return facts.st_size > 0 && (length == 0 || strcmp(start, TDP_TRACE_START) != 0);
}

static bool is_same_file(const char *one, const char *other) {
  struct stat a, b;
  return stat(one, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

/* Puts it before the suffix, if there is one. */
static void insert_rank(tdp_text *path, long rank) {
  const char *slash = strrchr(path->start, '/'), *dot = strrchr(slash ? slash : path->start, '.');
  char *suffix = tdp_copy_of(dot);
  path->length -= strlen(suffix);
  tdp_append(path, "-%ld%s", rank, suffix);
  free(suffix);
}

/* The path is made absolute, since the program may change its directory. */
static const char *path_for(const char *variable, const char *name, const tdp_settings *settings) {
  tdp_text path = {0};
  bool is_shared = true;
  if (name[0] != '/' && *settings->directory) tdp_append(&path, "%s/", settings->directory);
  for (const char *next = name; *next; next++) {
    if (*next != '%' || *++next == '%') {
      tdp_append(&path, "%c", *next);
      continue;
    }
    if (*next != 'p' && *next != 'r')
      tdp_fail(VARIABLE(variable), "unknown '%%%.1s' in '%s'; use %%p for the process, %%r for the rank or %%%%", next,
               name);
    tdp_append(&path, "%ld", *next == 'p' ? (long)getpid() : settings->rank < 0 ? 0 : settings->rank);
    is_shared = false;
  }
  if (is_shared && settings->rank > 0) insert_rank(&path, settings->rank);
  if (!is_json(name) && holds_other_data(path.start))
    tdp_fail(VARIABLE(variable), "'%s' exists and is not a trace; name another file", path.start);
  /* Better now than after a long run. It is also emptied, so that an old file is not taken for this run's. */
  if (!tdp_write_file(path.start, O_TRUNC, &(tdp_text){0}))
    tdp_fail(VARIABLE(variable), "cannot write '%s': %s", path.start, strerror(errno));
  return path.start;
}

static tdp_peaks given_peaks(void) {
  const char *text = value_of("TARGETDP_PEAKS"), *next = text;
  double numbers[3] = {0, 0, 0};
  for (int i = 0; next; i++) {
    char *end;
    numbers[i] = strtod(next, &end) * 1e9;
    if (!(numbers[i] >= 1 && numbers[i] < 1e24) || (*end && (*end != ',' || i == 2)))
      tdp_fail(VARIABLE("TARGETDP_PEAKS"),
               "unknown value '%s'; use the memory's GB/s, and then perhaps GFLOP/s and the host link's GB/s, "
               "as in 200,1500,25",
               text);
    next = *end ? end + 1 : NULL;
  }
  return (tdp_peaks){.memory = numbers[0], .flops = numbers[1], .link = numbers[2]};
}

static const char *setting_of(const char *variable) {
  const char *value = value_of(variable);
  return value && strcmp(value, "0") != 0 ? value : NULL;
}

tdp_settings tdp_read_settings(void) {
  const char *profile = setting_of("TARGETDP_PROFILE"), *trace = setting_of("TARGETDP_TRACE");
  if (!profile && !trace) return (tdp_settings){0};
  const char *directory = getcwd(NULL, 0), *events = value_of("TARGETDP_TRACE_EVENTS");
  tdp_settings settings = {.prints_table = profile && strcmp(profile, "1") == 0,
                           .program = tdp_copy_of(program_invocation_name),
                           .directory = directory ? directory : "",
                           .rank = rank_in_job(),
                           .most_events = DEFAULT_MOST_EVENTS,
                           .peaks = given_peaks()};
  if (events && !read_count(events, &settings.most_events))
    tdp_fail(VARIABLE("TARGETDP_TRACE_EVENTS"), "'%s' is not a number of events", events);
  const bool saves = profile && !settings.prints_table;
  if (saves && !is_json(profile))
    tdp_fail(VARIABLE("TARGETDP_PROFILE"),
             "unknown value '%s'; use 1 to print a table, or a file name that ends in .json", profile);
  if (trace && is_switch(trace))
    tdp_fail(VARIABLE("TARGETDP_TRACE"), "unknown value '%s'; use a file name, such as trace.json", trace);
  if (saves) settings.profile_path = path_for("TARGETDP_PROFILE", profile, &settings);
  if (trace) settings.trace_path = path_for("TARGETDP_TRACE", trace, &settings);
  if (saves && trace && is_same_file(settings.profile_path, settings.trace_path))
    tdp_fail(VARIABLE("TARGETDP_TRACE"), "'%s' is also TARGETDP_PROFILE; give each a file of its own", trace);
  return settings;
}

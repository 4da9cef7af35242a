#define _GNU_SOURCE
#include "settings.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "text.h"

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

/* The path is made absolute, since the program may change its directory. */
static const char *path_for(const char *variable, const char *name, const char *choices, const tdp_settings *settings) {
  const size_t length = strlen(name), suffix = strlen(".json");
  if (length < suffix || strcmp(name + length - suffix, ".json") != 0)
    tdp_fail(VARIABLE(variable), "unknown value '%s'; use %s", name, choices);
  tdp_text path = {0};
  if (name[0] != '/' && *settings->directory) tdp_append(&path, "%s/", settings->directory);
  for (const char *next = name; *next; next++) {
    if (*next != '%' || *++next == '%')
      tdp_append(&path, "%c", *next);
    else if (*next == 'p')
      tdp_append(&path, "%ld", (long)getpid());
    else if (*next == 'r')
      tdp_append(&path, "%ld", settings->rank < 0 ? 0 : settings->rank);
    else
      tdp_fail(VARIABLE(variable), "unknown '%%%c' in '%s'; use %%p for the process, %%r for the rank or %%%%", *next,
               name);
  }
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
  if (profile && trace && !settings.prints_table && strcmp(profile, trace) == 0)
    tdp_fail(VARIABLE("TARGETDP_TRACE"), "'%s' is also TARGETDP_PROFILE; give each a file of its own", trace);
  if (profile && !settings.prints_table)
    settings.profile_path =
        path_for("TARGETDP_PROFILE", profile, "1 to print a table, or a file name that ends in .json", &settings);
  if (trace) settings.trace_path = path_for("TARGETDP_TRACE", trace, "a file name that ends in .json", &settings);
  return settings;
}

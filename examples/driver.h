/* What the examples that time themselves share. */
#ifndef DRIVER_H
#define DRIVER_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>

static inline double seconds(void) {
  struct timeval now;
  gettimeofday(&now, NULL);
  return now.tv_sec + 1e-6 * now.tv_usec;
}

static inline int whole_number(const char *name, const char *text, int least, int most) {
  char *end;
  const long value = strtol(text, &end, 10);
  if (*end == '\0' && value >= least && value <= most) return (int)value;
  fprintf(stderr, "%s must be a whole number from %d to %d, not '%s'\n", name, least, most, text);
  exit(2);
}

/* A sum of these changes with any bit of any value, and not with the order of the terms. */
static inline uint64_t fingerprint(uint64_t index, double value) {
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  bits = (bits ^ index * 0x9e3779b97f4a7c15u) * 0xbf58476d1ce4e5b9u;
  return bits ^ bits >> 31;
}

#endif

/* Text that grows, and is written in one piece. Nothing waits in a stream that a forked child could flush. */
#ifndef TDP_PROFILE_TEXT_H
#define TDP_PROFILE_TEXT_H

#include <stdbool.h>
#include <stddef.h>

/* Start with zeros. */
typedef struct {
  char *start;
  size_t length, capacity;
} tdp_text;

/* For JSON, print no decimal point: the program's locale may make it a comma. */
void tdp_append(tdp_text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* A JSON string, in quotes. A byte that is no part of UTF-8 becomes U+10FF00 plus that byte, as in the translator. */
void tdp_append_string(tdp_text *text, const char *string);

/* `mode` is O_TRUNC or O_APPEND. After a failure, errno says why. */
bool tdp_write_file(const char *path, int mode, const tdp_text *text);

/* The profiler's own memory. A lack of it stops the program. */
void *tdp_profile_memory(void *old, size_t bytes);
char *tdp_copy_of(const char *string);

#endif

#define _POSIX_C_SOURCE 200809L
#include "text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "common/call.h"

void *tdp_profile_memory(void *old, size_t bytes) {
  return tdp_resize(&(tdp_call){"the profiler", NULL, 0}, old, bytes);
}

char *tdp_copy_of(const char *string) {
  if (!string) string = "";
  return strcpy(tdp_profile_memory(NULL, strlen(string) + 1), string);
}

void tdp_append(tdp_text *text, const char *format, ...) {
  for (size_t needed = 1;;) {
    if (text->capacity < text->length + needed) {
      text->capacity = 2 * (text->length + needed) + 64;
      text->start = tdp_profile_memory(text->start, text->capacity);
    }
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(text->start + text->length, text->capacity - text->length, format, arguments);
    va_end(arguments);
    needed = length < 0 ? 1 : (size_t)length + 1;
    if (text->length + needed > text->capacity) continue;
    text->length += needed - 1;
    return;
  }
}

/* The length of the well-formed character that starts here, or zero. */
static int utf8_length(const unsigned char *bytes) {
  const int first = bytes[0], length = first < 0xC2 || first > 0xF4 ? 0 : first < 0xE0 ? 2 : first < 0xF0 ? 3 : 4;
  const int least = first == 0xE0 ? 0xA0 : first == 0xF0 ? 0x90 : 0x80;
  /* Plane 16 holds the escapes, so its own characters are escaped byte by byte. */
  const int most = first == 0xED ? 0x9F : first == 0xF4 ? 0 : 0xBF;
  if (length == 0 || bytes[1] < least || bytes[1] > most) return 0;
  for (int i = 2; i < length; i++)
    if ((bytes[i] & 0xC0) != 0x80) return 0;
  return length;
}

void tdp_append_string(tdp_text *text, const char *string) {
  tdp_append(text, "\"");
  for (const unsigned char *next = (const unsigned char *)string; *next;) {
    const int length = *next < 0x80 ? 1 : utf8_length(next);
    if (length == 0)
      tdp_append(text, "\\udbff\\udf%02x", *next);
    else if (*next < ' ' || *next == '"' || *next == '\\')
      tdp_append(text, "\\u%04x", *next);
    else
      tdp_append(text, "%.*s", length, (const char *)next);
    next += length ? length : 1;
  }
  tdp_append(text, "\"");
}

bool tdp_write_file(const char *path, int mode, const tdp_text *text) {
  const int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | mode, 0666);
  if (file < 0) return false;
  for (size_t done = 0; done < text->length;) {
    const ssize_t written = write(file, text->start + done, text->length - done);
    if (written < 0 && errno != EINTR) {
      const int reason = errno;
      close(file);
      errno = reason;
      return false;
    }
    if (written > 0) done += (size_t)written;
  }
  return close(file) == 0;
}

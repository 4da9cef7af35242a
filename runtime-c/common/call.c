#define _POSIX_C_SOURCE 200809L
#include "call.h"

#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static bool failed;
static __thread bool failed_here, exiting;

static void print_message(const tdp_call *call, const char *format, va_list arguments) {
  char message[1024];
  vsnprintf(message, sizeof message, format, arguments);
  fflush(stdout);
  if (call->file)
    fprintf(stderr, "%s:%d: %s: %s\n", call->file, call->line, call->name, message);
  else
    fprintf(stderr, "%s: %s\n", call->name, message);
}

void tdp_fail(const tdp_call *call, const char *format, ...) {
  /* Only the first failure speaks. Other threads wait here for it to end the program. */
  if (!__atomic_exchange_n(&failed, true, __ATOMIC_SEQ_CST)) {
    va_list arguments;
    va_start(arguments, format);
    print_message(call, format, arguments);
    va_end(arguments);
    failed_here = true;
  }
  while (!failed_here) pause();

  if (exiting) {
    fflush(NULL);
    _exit(EXIT_FAILURE);
  }
  exiting = true;
  exit(EXIT_FAILURE);
}

bool tdp_has_failed(void) {
  return __atomic_load_n(&failed, __ATOMIC_SEQ_CST);
}

void tdp_note_exiting(void) {
  exiting = true;
}

void tdp_require(const tdp_call *call, const void *pointer, const char *what) {
  if (!pointer) tdp_fail(call, "%s is NULL", what);
}

size_t tdp_product(const tdp_call *call, size_t a, size_t b) {
  size_t product;
  if (!__builtin_mul_overflow(a, b, &product) && product <= PTRDIFF_MAX) return product;
  if (a > PTRDIFF_MAX || b > PTRDIFF_MAX)
    tdp_fail(call, "a size is negative (%td), or overflowed", (ptrdiff_t)(a > b ? a : b));
  tdp_fail(call, "the size overflows: %zu times %zu", a, b);
}

void *tdp_resize(const tdp_call *call, void *memory, size_t bytes) {
  memory = realloc(memory, bytes ? bytes : 1);
  if (!memory) tdp_fail(call, "cannot allocate %zu bytes of working memory on the host", bytes);
  return memory;
}

/* The user's call that the runtime is serving, and how to stop the program in its name. */
#ifndef TDP_CALL_H
#define TDP_CALL_H

#include <stdbool.h>
#include <stddef.h>

#include "targetdp/api.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
  const char *name;
  const char *file; /* null where the call's place is not known */
  int line;
} tdp_call;

/* Prints "file:line: name: message" and exits with status 1. */
void tdp_fail(const tdp_call *call, const char *format, ...)
    __attribute__((noreturn, cold, format(printf, 2, 3)));

/* Whether tdp_fail has been called, for code that runs at exit. */
bool tdp_has_failed(void);

/* Tells tdp_fail that the program is already exiting, and must not call exit again. */
void tdp_note_exiting(void);

/* Fails if the pointer is null. `what` completes "... is NULL". */
void tdp_require(const tdp_call *call, const void *pointer, const char *what);

/* Multiplies two sizes, and fails if no object could be that large. */
size_t tdp_product(const tdp_call *call, size_t a, size_t b);

/* Allocates, or resizes, host memory for the runtime's own use. */
void *tdp_resize(const tdp_call *call, void *memory, size_t bytes);

#ifdef __cplusplus
}
#endif

#endif

/* Whatever tests the switch also brings in the constructor that sets it. */
#include "session.h"

int tdp_is_profiling;

/* The earliest priority, since a program's own constructors may launch kernels. */
__attribute__((constructor(101))) static void start(void) {
  tdp_start_profiling();
}

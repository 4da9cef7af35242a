#include <string.h>

#include "targetDP.h"

enum { N = 100 };

/* Keeps a read alive. */
static volatile double sink __attribute__((unused));

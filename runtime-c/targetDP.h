/* The header that targetDP programs include. docs/api.md describes what it declares. */
#ifndef TDP_TARGETDP_H
#define TDP_TARGETDP_H
#pragma GCC system_header

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "targetdp/api.h"

#endif

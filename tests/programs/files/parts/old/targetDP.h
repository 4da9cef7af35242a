/* Stands for a macro library's header. Its loops run nothing, so a test fails if they are used. */
#ifndef _TDP_INCLUDED
#define _TDP_INCLUDED
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define __targetEntry__
#define __targetLaunch__(extent)
#define __targetTLP__(index, extent) for (index = 0; 0;)
#define __targetILP__(lane) for (lane = 0; 0;)

void targetCalloc(void **address, size_t bytes);
void copyFromTarget(void *host, const void *target, size_t bytes);
#endif

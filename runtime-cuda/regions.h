/* What a directive's region tells the launches inside it. */
#ifndef TDP_REGIONS_H
#define TDP_REGIONS_H

#include "common/call.h"

extern "C" {

/* The block size that was asked for, as far as the kernel allows it, or else 0. It holds for one launch. */
int tdp_take_block_size(const tdp_call *call, const void *kernel);

/* Directives keep to the default stream. */
bool tdp_is_in_region(void);

/* Whether pointers into one allocation may lie outside it. */
bool tdp_pointers_may_stray(void);

}

#endif

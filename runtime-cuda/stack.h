/* The stack of each GPU thread. */
#ifndef TDP_STACK_H
#define TDP_STACK_H

#include "common/call.h"

extern "C" {

/* Comes before each launch of the user's. It enlarges the stack on the current GPU, if the program needs that. */
void tdp_size_stack(const tdp_call *call);

}

#endif

/* What copyConstToTarget writes is the same on all devices, as it has to be where they share one copy. */
#ifndef TDP_DEVICES_CONSTANTS_H
#define TDP_DEVICES_CONSTANTS_H

#include "target.h"

/* The current device and the host's shadow have just been given these bytes of a variable. */
void tdp_spread_constant(const tdp_call *call, const void *variable, size_t bytes);

/* The current device has just become `device`. */
void tdp_welcome_device(const tdp_call *call, int device, int previous);

#endif

/* The library routines of the PGI Accelerator model, which OpenACC's grew from. */
#ifndef TDP_ACCEL_H
#define TDP_ACCEL_H
#pragma GCC system_header

#include "openacc.h"

/* The model's first names for these. */
#define acc_set_device acc_set_device_type
#define acc_get_device acc_get_device_type

#endif

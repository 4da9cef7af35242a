/* What a target provides: ../cpu, ../check and runtime-cuda each implement this. Arguments arrive
 * checked, and sizes are not zero. A function that fails stops the program in the name of `call`. */
#ifndef TDP_DEVICE_H
#define TDP_DEVICE_H

#include "call.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum { TDP_TARGET_MEMORY, TDP_UNIFIED_MEMORY, TDP_HOST_MEMORY, TDP_VARIABLE } tdp_memory_kind;
typedef enum { TDP_TO_TARGET, TDP_FROM_TARGET } tdp_direction;
typedef enum { TDP_DOUBLE, TDP_FLOAT, TDP_INT } tdp_element;
typedef enum { TDP_SUM, TDP_MIN, TDP_MAX } tdp_reduction;

/* A reduction's result: `integer` for ints, `real` for the others. */
typedef struct {
  double real;
  long long integer;
} tdp_total;

/* Part of a lattice. Field f of the k-th chosen site is at sites[k] * site_stride + f * field_stride. */
typedef struct {
  const size_t *sites;
  size_t count, fields, site_stride, field_stride;
} tdp_selection;

/* Returns memory aligned to 64 bytes, or null if there is not enough. */
void *tdp_device_allocate(const tdp_call *call, tdp_memory_kind kind, size_t bytes);
void tdp_device_free(const tdp_call *call, tdp_memory_kind kind, void *memory);

/* Whether kernels can use an address that the runtime did not hand out. */
bool tdp_device_can_reach(const tdp_call *call, const void *address);

/* The address by which kernels know a registered variable. */
void *tdp_device_symbol_address(const tdp_call *call, const void *symbol);

/* Copies after earlier launches have finished. Either side may be host or target memory. */
void tdp_device_copy(const tdp_call *call, void *to, const void *from, size_t bytes);
void tdp_device_copy_sites(const tdp_call *call, tdp_direction direction, double *to, const double *from,
                           const tdp_selection *selection);

void tdp_device_zero(const tdp_call *call, void *target, size_t bytes);
void tdp_device_fill(const tdp_call *call, double *target, double value, size_t count);

/* Turns target[row * columns + column] into target[column * rows + row]. */
void tdp_device_transpose(const tdp_call *call, double *target, size_t rows, size_t columns);

/* The order of operations depends on `count` alone. A NaN makes the result NaN. */
tdp_total tdp_device_reduce(const tdp_call *call, tdp_reduction reduction, tdp_element element, const void *target,
                            size_t count);

/* Waits for earlier launches. */
void tdp_device_wait(const tdp_call *call);

/* Waits, and describes an error that the program's own device calls left behind. Null if none did. */
const char *tdp_device_pending_error(const tdp_call *call);

#ifdef __cplusplus
}
#endif

#endif

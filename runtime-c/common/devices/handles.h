/* The objects behind the API's handles. No number is used twice, so a handle that was freed is always noticed. */
#ifndef TDP_DEVICES_HANDLES_H
#define TDP_DEVICES_HANDLES_H

#include "common/call.h"
#include "common/offload/tree.h"

typedef enum { TDP_GROUP_HANDLE, TDP_ARRAY_HANDLE, TDP_STREAM_HANDLE, TDP_HANDLE_KINDS } tdp_handle_kind;

/* Allocates a zeroed object, whose first member is a tdp_node. That node's key is the handle's number. */
void *tdp_new_object(const tdp_call *call, tdp_handle_kind kind, size_t bytes);
void tdp_free_object(void *object);

/* Fails if there is none. */
void *tdp_object_of(const tdp_call *call, tdp_handle_kind kind, unsigned long number);

#endif

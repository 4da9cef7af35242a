/* The runtime's calls that allocate, free and identify memory. */
#include "stand_in.h"

static cudaError_t allocate_for_host(enum memory_kind kind, int device, void **pointer, size_t size) {
    TRY(pointer ? cudaSuccess : cudaErrorInvalidValue);
    *pointer = NULL;
    if (size == 0)
        return cudaSuccess;
    u64 available = bytes_on_each_device - (kind == MEMORY_DEVICE ? devices[device].bytes_allocated : 0);
    struct allocation *allocation = size <= available ? allocate(kind, device, size, NULL) : NULL;
    TRY(allocation ? cudaSuccess : cudaErrorMemoryAllocation);
    if (kind == MEMORY_DEVICE)
        devices[device].bytes_allocated += size;
    *pointer = (void *)allocation->start;
    return cudaSuccess;
}

cudaError_t cudaMalloc(void **pointer, size_t size) {
    NEED_WORKING_DEVICE();
    return allocate_for_host(MEMORY_DEVICE, current_device, pointer, size);
}

cudaError_t cudaMallocAsync(void **pointer, size_t size, cudaStream_t stream) {
    NEED_ANY_DEVICE();
    TRY(resolve_stream(&stream));
    return allocate_for_host(MEMORY_DEVICE, stream->device, pointer, size);
}

cudaError_t cudaMallocManaged(void **pointer, size_t size, unsigned flags) {
    NEED_WORKING_DEVICE();
    TRY(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost ? cudaSuccess : cudaErrorInvalidValue);
    return allocate_for_host(MEMORY_MANAGED, current_device, pointer, size);
}

/* Under unified addressing, all pinned memory is mapped and portable whatever the flags say. */
cudaError_t cudaHostAlloc(void **pointer, size_t size, unsigned flags) {
    (void)flags;
    NEED_WORKING_DEVICE();
    return allocate_for_host(MEMORY_PINNED, current_device, pointer, size);
}

cudaError_t cudaMallocHost(void **pointer, size_t size) {
    return cudaHostAlloc(pointer, size, cudaHostAllocDefault);
}

/* The live allocation that begins at the pointer, if it is of one of the kinds and is no variable. */
static struct allocation *allocation_to_free(const void *pointer, u32 kinds) {
    struct allocation *found = allocation_near((u64)pointer);
    bool is_live_start = found && found->space && found->start == (u64)pointer;
    return is_live_start && !found->name && kinds >> found->kind & 1 ? found : NULL;
}

static cudaError_t free_now(const char *call, void *pointer, u32 kinds, cudaError_t complaint) {
    NEED_WORKING_DEVICE();
    if (!pointer)
        return cudaSuccess;
    finish_all_devices();
    TRY(devices[current_device].fault);
    struct allocation *allocation = allocation_to_free(pointer, kinds);
    if (!allocation)
        return refuse(complaint, "%s of %s", call, describe_address((u64)pointer));
    release(allocation);
    return cudaSuccess;
}

cudaError_t cudaFree(void *pointer) {
    return free_now(__func__, pointer, 1 << MEMORY_DEVICE | 1 << MEMORY_MANAGED, cudaErrorInvalidValue);
}

cudaError_t cudaFreeHost(void *pointer) {
    return free_now(__func__, pointer, 1 << MEMORY_PINNED, cudaErrorInvalidValue);
}

struct queued_free {
    struct work work;
    struct allocation *allocation;
};

static void free_in_turn(struct work *work) {
    struct allocation *allocation = ((struct queued_free *)work)->allocation;
    if (!allocation->space)
        give_up("cudaFreeAsync of %s", describe_address(allocation->start));
    release(allocation);
}

cudaError_t cudaFreeAsync(void *pointer, cudaStream_t stream) {
    NEED_ANY_DEVICE();
    TRY(resolve_stream(&stream));
    if (!pointer)
        return cudaSuccess;
    struct allocation *allocation = allocation_to_free(pointer, 1 << MEMORY_DEVICE);
    if (!allocation)
        return refuse(cudaErrorInvalidValue, "cudaFreeAsync of %s", describe_address((u64)pointer));
    struct queued_free *queued = allocate_zeroed(1, sizeof *queued);
    *queued = (struct queued_free){{.perform = free_in_turn}, allocation};
    enqueue(stream, &queued->work);
    return cudaSuccess;
}

cudaError_t cudaHostRegister(void *pointer, size_t size, unsigned flags) {
    (void)flags;
    NEED_WORKING_DEVICE();
    TRY(pointer && size && (u64)pointer - ARENA_START >= ARENA_SIZE ? cudaSuccess : cudaErrorInvalidValue);
    return record(register_host_memory((u64)pointer, size) ? cudaSuccess : cudaErrorHostMemoryAlreadyRegistered);
}

cudaError_t cudaHostUnregister(void *pointer) {
    return free_now(__func__, pointer, 1 << MEMORY_REGISTERED, cudaErrorHostMemoryNotRegistered);
}

cudaError_t cudaMemGetInfo(size_t *available, size_t *total) {
    NEED_WORKING_DEVICE();
    *total = bytes_on_each_device;
    *available = bytes_on_each_device - devices[current_device].bytes_allocated;
    return cudaSuccess;
}

cudaError_t cudaPointerGetAttributes(struct cudaPointerAttributes *attributes, const void *pointer) {
    NEED_ANY_DEVICE();
    *attributes = (struct cudaPointerAttributes){.type = cudaMemoryTypeUnregistered, .device = cudaInvalidDeviceId};
    const struct allocation *allocation = allocation_near((u64)pointer);
    if (!allocation || !allocation->space || (u64)pointer < allocation->start || (u64)pointer >= allocation->end) {
        attributes->hostPointer = (void *)pointer;
        return cudaSuccess;
    }
    attributes->type = allocation->kind == MEMORY_MANAGED ? cudaMemoryTypeManaged
                       : is_open_to_host(allocation)      ? cudaMemoryTypeHost
                                                          : cudaMemoryTypeDevice;
    attributes->device = allocation->device < 0 ? current_device : allocation->device;
    attributes->devicePointer = (void *)pointer;
    attributes->hostPointer = is_open_to_host(allocation) ? (void *)pointer : NULL;
    return cudaSuccess;
}

cudaError_t cudaHostGetDevicePointer(void **device_pointer, void *host_pointer, unsigned flags) {
    struct cudaPointerAttributes attributes;
    TRY(cudaPointerGetAttributes(&attributes, host_pointer));
    TRY(flags == 0 && attributes.type == cudaMemoryTypeHost ? cudaSuccess : cudaErrorInvalidValue);
    *device_pointer = host_pointer;
    return cudaSuccess;
}

cudaError_t cudaGetSymbolAddress(void **address, const void *symbol) {
    NEED_WORKING_DEVICE();
    const struct allocation *variable = find_variable(symbol, current_device);
    TRY(variable ? cudaSuccess : cudaErrorInvalidSymbol);
    *address = (void *)variable->start;
    return cudaSuccess;
}

cudaError_t cudaGetSymbolSize(size_t *size, const void *symbol) {
    NEED_WORKING_DEVICE();
    const struct allocation *variable = find_variable(symbol, current_device);
    TRY(variable ? cudaSuccess : cudaErrorInvalidSymbol);
    *size = variable->end - variable->start;
    return cudaSuccess;
}

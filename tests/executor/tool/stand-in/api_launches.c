/* The runtime's calls that launch kernels and describe them. */
#include "stand_in.h"

/* A launch in the arguments of another nests their configurations. */
enum { MOST_CONFIGURATIONS = 8 };
static __thread cudaLaunchConfig_t configurations[MOST_CONFIGURATIONS];
static __thread int configuration_count;

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_size, cudaStream_t stream) {
    if (configuration_count == MOST_CONFIGURATIONS)
        give_up("launches are nested too deeply");
    configurations[configuration_count++] = (cudaLaunchConfig_t){grid, block, shared_size, stream, NULL, 0};
    return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3 *grid, dim3 *block, size_t *shared_size, cudaStream_t *stream) {
    TRY(configuration_count > 0 ? cudaSuccess : cudaErrorMissingConfiguration);
    const cudaLaunchConfig_t *configuration = &configurations[--configuration_count];
    *grid = configuration->gridDim;
    *block = configuration->blockDim;
    *shared_size = configuration->dynamicSmemBytes;
    *stream = configuration->stream;
    return cudaSuccess;
}

static cudaError_t need_kernel(struct CUkern_st **kernel, const void *function) {
    *kernel = find_kernel(function);
    if (!*kernel)
        return refuse(cudaErrorInvalidDeviceFunction, "%p is not a kernel", function);
    return (int)(*kernel)->architecture > capability ? cudaErrorNoKernelImageForDevice : cudaSuccess;
}

static u64 dynamic_shared_limit(const struct CUkern_st *kernel) {
    int chosen = kernel->most_dynamic_shared_bytes[current_device];
    u64 fixed = kernel->symbol->shared_size;
    return chosen ? (u64)chosen : fixed < DEFAULT_SHARED_BYTES ? DEFAULT_SHARED_BYTES - fixed : 0;
}

struct queued_launch {
    struct work work;
    const struct CUkern_st *kernel;
    struct grid grid;
    u8 parameters[];
};

static void perform_launch(struct work *work) {
    static struct allocation *parameters;
    if (!parameters && !(parameters = allocate(MEMORY_PARAMETERS, -1, MOST_PARAMETER_BYTES, NULL)))
        give_up("no address space is left for kernel parameters");
    const struct queued_launch *launch = (struct queued_launch *)work;
    const struct symbol *symbol = launch->kernel->symbol;
    u8 *bytes = memcpy((u8 *)(parameters->start + parameters->shift), launch->parameters, symbol->size);
    parameters->end = parameters->start + symbol->size;
    u8 *arguments[symbol->parameter_count + 1];
    for (u32 index = 0; index < symbol->parameter_count; index++)
        arguments[index] = bytes + symbol->parameters[index].offset;

    int device = work->stream->device;
    struct allocation *dynamic = dynamic_shared_memory();
    dynamic->end = dynamic->start + launch->grid.dynamic_shared_size;
    executor_grid = launch->grid;
    bind_program(launch->kernel->program, device);
    devices[device].fault = run_grid(symbol, arguments, device);
}

static cudaError_t check_limits(const struct CUkern_st *kernel, dim3 grid, dim3 block, size_t shared_size) {
    const struct symbol *symbol = kernel->symbol;
    u128 threads = (u128)block.x * block.y * block.z;
    if (threads == 0 || threads > MOST_THREADS_IN_BLOCK || block.z > MOST_BLOCK_DEPTH || !grid.x || !grid.y ||
        !grid.z || grid.x > INT32_MAX || grid.y > MOST_GRID_HEIGHT || grid.z > MOST_GRID_HEIGHT)
        return refuse(cudaErrorInvalidConfiguration, "kernel %s: cannot launch (%u,%u,%u) blocks of (%u,%u,%u) threads",
                      symbol->name, grid.x, grid.y, grid.z, block.x, block.y, block.z);
    if (threads > symbol->most_threads)
        return refuse(cudaErrorInvalidValue, "kernel %s: its launch bounds allow %u threads, not %u", symbol->name,
                      symbol->most_threads, (u32)threads);
    if (shared_size > dynamic_shared_limit(kernel) || symbol->shared_size > DEFAULT_SHARED_BYTES)
        return refuse(cudaErrorInvalidValue, "kernel %s: %zu bytes of shared memory are too many", symbol->name,
                      (size_t)(shared_size + symbol->shared_size));
    if (symbol->size > MOST_PARAMETER_BYTES)
        return refuse(cudaErrorInvalidValue, "kernel %s: %zu bytes of parameters are too many", symbol->name,
                      (size_t)symbol->size);
    return cudaSuccess;
}

cudaError_t cudaLaunchKernel(const void *function, dim3 grid, dim3 block, void **arguments, size_t shared_size,
                             cudaStream_t stream) {
    NEED_WORKING_DEVICE();
    struct CUkern_st *kernel;
    TRY(need_kernel(&kernel, function));
    TRY(resolve_stream(&stream));
    const struct symbol *symbol = kernel->symbol;
    if (stream->device != current_device)
        return refuse(cudaErrorInvalidResourceHandle, "kernel %s: the stream is of device %d, but device %d is current",
                      symbol->name, stream->device, current_device);
    TRY(check_limits(kernel, grid, block, shared_size));

    struct queued_launch *launch = allocate_zeroed(1, sizeof *launch + symbol->size);
    launch->work.perform = perform_launch;
    launch->kernel = kernel;
    launch->grid = (struct grid){{grid.x, grid.y, grid.z}, {block.x, block.y, block.z}, {0, 0, 0}, shared_size};
    for (u32 index = 0; index < symbol->parameter_count; index++)
        memcpy(launch->parameters + symbol->parameters[index].offset, arguments[index], symbol->parameters[index].size);
    enqueue(stream, &launch->work);
    return cudaSuccess;
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *configuration, const void *function, void **arguments) {
    /* Leave to overlap with the previous kernel need not be taken. */
    for (unsigned index = 0; index < configuration->numAttrs; index++)
        if (configuration->attrs[index].id != cudaLaunchAttributeProgrammaticStreamSerialization)
            give_up("the stand-in runtime does not know launch attribute %d", configuration->attrs[index].id);
    return cudaLaunchKernel(function, configuration->gridDim, configuration->blockDim, arguments,
                            configuration->dynamicSmemBytes, configuration->stream);
}

/* CUDA 13's stubs launch through a handle. */
cudaError_t __cudaGetKernel(struct CUkern_st **kernel, const void *function) {
    LOCK_RUNTIME();
    return need_kernel(kernel, function);
}

cudaError_t __cudaLaunchKernel(struct CUkern_st *kernel, dim3 grid, dim3 block, void **arguments, size_t shared_size,
                               cudaStream_t stream) {
    return cudaLaunchKernel(kernel, grid, block, arguments, shared_size, stream);
}

cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *attributes, const void *function) {
    NEED_WORKING_DEVICE();
    struct CUkern_st *kernel;
    TRY(need_kernel(&kernel, function));
    *attributes = (struct cudaFuncAttributes){
        .sharedSizeBytes = kernel->symbol->shared_size,
        .maxThreadsPerBlock = (int)kernel->symbol->most_threads,
        .maxDynamicSharedSizeBytes = (int)dynamic_shared_limit(kernel),
        .numRegs = 32,
        .ptxVersion = kernel->architecture,
        .binaryVersion = 90,
    };
    return cudaSuccess;
}

cudaError_t cudaFuncSetAttribute(const void *function, enum cudaFuncAttribute attribute, int value) {
    NEED_WORKING_DEVICE();
    struct CUkern_st *kernel;
    TRY(need_kernel(&kernel, function));
    if (attribute == cudaFuncAttributeMaxDynamicSharedMemorySize) {
        bool fits = value >= 0 && value + kernel->symbol->shared_size <= MOST_SHARED_BYTES;
        TRY(fits ? cudaSuccess : cudaErrorInvalidValue);
        kernel->most_dynamic_shared_bytes[current_device] = value;
    } else if (attribute != cudaFuncAttributePreferredSharedMemoryCarveout) {
        give_up("the stand-in runtime does not know function attribute %d", attribute);
    }
    return cudaSuccess;
}

/* A preference, which a device is free to disregard. */
cudaError_t cudaFuncSetCacheConfig(const void *function, enum cudaFuncCache preference) {
    (void)preference;
    NEED_WORKING_DEVICE();
    struct CUkern_st *kernel;
    return need_kernel(&kernel, function);
}

/* The one flag concerns caching of global memory, which limits nothing here. */
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, const void *function, int threads,
                                                                   size_t shared_size, unsigned flags) {
    (void)flags;
    NEED_WORKING_DEVICE();
    struct CUkern_st *kernel;
    TRY(need_kernel(&kernel, function));
    TRY(threads > 0 ? cudaSuccess : cudaErrorInvalidValue);
    if ((u32)threads > kernel->symbol->most_threads || shared_size > dynamic_shared_limit(kernel)) {
        *blocks = 0;
        return cudaSuccess;
    }
    u64 shared = kernel->symbol->shared_size + shared_size;
    *blocks = MOST_THREADS_ON_MULTIPROCESSOR / (threads < 64 ? 64 : (threads + 31) / 32 * 32);
    if (shared * *blocks > MOST_SHARED_BYTES)
        *blocks = (int)(MOST_SHARED_BYTES / shared);
    return cudaSuccess;
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *function, int threads,
                                                          size_t shared_size) {
    return cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, function, threads, shared_size, 0);
}

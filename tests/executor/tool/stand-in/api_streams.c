/* The runtime's calls for streams and events. Handles are never freed, so a stale one is noticed. */
#include "stand_in.h"

#include <time.h>

struct CUevent_st {
    int device;
    unsigned flags;
    bool is_destroyed;
    u64 ticket; /* Of its latest recording. */
    double milliseconds;
};

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags) {
    NEED_WORKING_DEVICE();
    TRY(stream && !(flags & ~cudaStreamNonBlocking) ? cudaSuccess : cudaErrorInvalidValue);
    *stream = allocate_zeroed(1, sizeof **stream);
    **stream = (struct CUstream_st){.device = current_device, .flags = flags};
    return cudaSuccess;
}

cudaError_t cudaStreamCreate(cudaStream_t *stream) {
    return cudaStreamCreateWithFlags(stream, cudaStreamDefault);
}

/* There is one priority, to which every request is clamped. */
cudaError_t cudaDeviceGetStreamPriorityRange(int *least, int *greatest) {
    NEED_WORKING_DEVICE();
    if (least)
        *least = 0;
    if (greatest)
        *greatest = 0;
    return cudaSuccess;
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t *stream, unsigned flags, int priority) {
    (void)priority;
    return cudaStreamCreateWithFlags(stream, flags);
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
    NEED_ANY_DEVICE();
    TRY(resolve_stream(&stream));
    if (stream == &devices[stream->device].default_stream)
        return refuse(cudaErrorInvalidResourceHandle, "the default stream cannot be destroyed");
    stream->is_destroyed = true;
    return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
    NEED_ANY_DEVICE();
    TRY(resolve_stream(&stream));
    finish_stream(stream);
    return record(devices[stream->device].fault);
}

/* Pending work is not ready when first asked about, and has finished when asked again. */
cudaError_t cudaStreamQuery(cudaStream_t stream) {
    NEED_ANY_DEVICE();
    TRY(resolve_stream(&stream));
    return finish_stream(stream) ? cudaErrorNotReady : cudaSuccess;
}

struct host_call {
    struct work work;
    cudaHostFn_t function;
    void *argument;
};

static void call_host(struct work *work) {
    struct host_call *call = (struct host_call *)work;
    call->function(call->argument);
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void *argument) {
    NEED_ANY_DEVICE();
    TRY(resolve_stream(&stream));
    struct host_call *call = allocate_zeroed(1, sizeof *call);
    *call = (struct host_call){{.perform = call_host}, function, argument};
    enqueue(stream, &call->work);
    return cudaSuccess;
}

static cudaError_t check_event(cudaEvent_t event) {
    if (!event || event->is_destroyed)
        return refuse(cudaErrorInvalidResourceHandle, "use of a null or destroyed event");
    return devices[event->device].fault;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags) {
    NEED_WORKING_DEVICE();
    TRY(event ? cudaSuccess : cudaErrorInvalidValue);
    *event = allocate_zeroed(1, sizeof **event);
    **event = (struct CUevent_st){.device = current_device, .flags = flags};
    return cudaSuccess;
}

cudaError_t cudaEventCreate(cudaEvent_t *event) {
    return cudaEventCreateWithFlags(event, cudaEventDefault);
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
    NEED_ANY_DEVICE();
    TRY(check_event(event));
    event->is_destroyed = true;
    return cudaSuccess;
}

struct recording {
    struct work work;
    cudaEvent_t event;
};

static void stamp_event(struct work *work) {
    cudaEvent_t event = ((struct recording *)work)->event;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    if (event->ticket == work->ticket)
        event->milliseconds = now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
    NEED_ANY_DEVICE();
    TRY(check_event(event));
    TRY(resolve_stream(&stream));
    if (event->device != stream->device)
        return refuse(cudaErrorInvalidResourceHandle, "an event of device %d cannot be recorded on device %d",
                      event->device, stream->device);
    struct recording *recording = allocate_zeroed(1, sizeof *recording);
    *recording = (struct recording){{.perform = stamp_event}, event};
    event->ticket = enqueue(stream, &recording->work);
    return cudaSuccess;
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
    NEED_ANY_DEVICE();
    TRY(flags == 0 ? check_event(event) : cudaErrorInvalidValue);
    TRY(resolve_stream(&stream));
    struct work *wait = allocate_zeroed(1, sizeof *wait);
    wait->awaited_ticket = event->ticket;
    enqueue(stream, wait);
    return cudaSuccess;
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
    NEED_ANY_DEVICE();
    TRY(check_event(event));
    finish_ticket(event->ticket);
    return record(devices[event->device].fault);
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
    NEED_ANY_DEVICE();
    TRY(check_event(event));
    return finish_ticket(event->ticket) ? cudaErrorNotReady : cudaSuccess;
}

cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t end) {
    NEED_ANY_DEVICE();
    TRY(check_event(start));
    TRY(check_event(end));
    if (!start->ticket || !end->ticket || (start->flags | end->flags) & cudaEventDisableTiming ||
        start->device != end->device)
        return refuse(cudaErrorInvalidResourceHandle, "both events must be timed and recorded, on one device");
    bool was_pending = finish_ticket(start->ticket);
    if (finish_ticket(end->ticket) || was_pending)
        return cudaErrorNotReady;
    *milliseconds = (float)(end->milliseconds - start->milliseconds);
    return cudaSuccess;
}

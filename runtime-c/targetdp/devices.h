/* The part of api.h that is about several devices, and streams. Its rules hold here too. */
#ifndef TDP_DEVICES_H
#define TDP_DEVICES_H
#pragma GCC system_header

/* Handles. They are structs, so that no pointer converts to one. */
typedef struct { unsigned long tdp_id; } targetGroup_t;
typedef struct { unsigned long tdp_id; } targetSegmented_t;
typedef struct { unsigned long tdp_id; } targetStream_t;

/* The operations of reductions. */
#define TARGETDP_SUM 0
#define TARGETDP_MIN 1
#define TARGETDP_MAX 2

/* The devices, numbered from 0, and the one that this thread's allocations and launches use. */
int (targetDeviceCount)(void) TDP_LABEL("targetDeviceCount");
int tdp_count_devices(TDP_WHERE);
int (targetGetDevice)(void) TDP_LABEL("targetGetDevice");
int tdp_get_device(TDP_WHERE);
void (targetSetDevice)(int tdp_device) TDP_LABEL("targetSetDevice");
void tdp_choose_target_device(int, TDP_WHERE);

/* Makes a group of the listed devices. With no list it has the first `count`, or all if that is 0. */
targetGroup_t (targetGroupCreate)(int tdp_count, const int *tdp_devices) TDP_LABEL("targetGroupCreate");
targetGroup_t tdp_create_group(int, const int *, TDP_WHERE);
void (targetGroupFree)(targetGroup_t tdp_group) TDP_LABEL("targetGroupFree");
void tdp_free_group(targetGroup_t, TDP_WHERE);

/* The number of devices in a group, and the one that has a rank. */
int (targetGroupSize)(targetGroup_t tdp_group) TDP_LABEL("targetGroupSize");
int tdp_group_size(targetGroup_t, TDP_WHERE);
int (targetGroupDevice)(targetGroup_t tdp_group, int tdp_rank) TDP_LABEL("targetGroupDevice");
int tdp_group_device(targetGroup_t, int, TDP_WHERE);

/* Waits for earlier work on all of a group's devices. */
void (targetBarrier)(targetGroup_t tdp_group) TDP_LABEL("targetBarrier");
void tdp_group_barrier(targetGroup_t, TDP_WHERE);

/* Allocates an array whose elements are shared out evenly. */
targetSegmented_t (targetSplit)(targetGroup_t tdp_group, tdp_size tdp_count, tdp_size tdp_bytes) TDP_LABEL("targetSplit");
targetSegmented_t tdp_split(targetGroup_t, tdp_size, tdp_size, TDP_WHERE);

/* Likewise in multiples of `block` elements. */
targetSegmented_t (targetSplitBlocks)(targetGroup_t tdp_group, tdp_size tdp_count, tdp_size tdp_bytes, tdp_size tdp_block)
    TDP_LABEL("targetSplitBlocks");
targetSegmented_t tdp_split_blocks(targetGroup_t, tdp_size, tdp_size, tdp_size, TDP_WHERE);

/* Likewise, with room for `halo` elements of the neighbours before and after each part. */
targetSegmented_t (targetSplitHalo)(targetGroup_t tdp_group, tdp_size tdp_count, tdp_size tdp_bytes, tdp_size tdp_block,
    tdp_size tdp_halo, int tdp_is_periodic) TDP_LABEL("targetSplitHalo");
targetSegmented_t tdp_split_halo(targetGroup_t, tdp_size, tdp_size, tdp_size, tdp_size, int, TDP_WHERE);

/* Likewise for several fields of `count` elements, stored one after another (SoA). */
targetSegmented_t (targetSplitFields)(targetGroup_t tdp_group, tdp_size tdp_count, tdp_size tdp_bytes, tdp_size tdp_block,
    tdp_size tdp_halo, int tdp_is_periodic, tdp_size tdp_fields) TDP_LABEL("targetSplitFields");
targetSegmented_t tdp_split_fields(targetGroup_t, tdp_size, tdp_size, tdp_size, tdp_size, int, tdp_size, TDP_WHERE);

/* Allocates an array of which each device has a whole copy. */
targetSegmented_t (targetClone)(targetGroup_t tdp_group, tdp_size tdp_count, tdp_size tdp_bytes) TDP_LABEL("targetClone");
targetSegmented_t tdp_clone(targetGroup_t, tdp_size, tdp_size, TDP_WHERE);

/* Frees a segmented array. */
void (targetSegmentedFree)(targetSegmented_t tdp_array) TDP_LABEL("targetSegmentedFree");
void tdp_free_segmented(targetSegmented_t, TDP_WHERE);

/* The current device's part: its first element, its length, its offset in the whole, the distance between its
 * fields, and its rank in the group. */
void *(targetPart)(targetSegmented_t tdp_array) TDP_LABEL("targetPart");
void *tdp_part_start(targetSegmented_t, TDP_WHERE);
tdp_size (targetPartLength)(targetSegmented_t tdp_array) TDP_LABEL("targetPartLength");
tdp_size tdp_part_length(targetSegmented_t, TDP_WHERE);
tdp_size (targetPartOffset)(targetSegmented_t tdp_array) TDP_LABEL("targetPartOffset");
tdp_size tdp_part_offset(targetSegmented_t, TDP_WHERE);
tdp_size (targetPartStride)(targetSegmented_t tdp_array) TDP_LABEL("targetPartStride");
tdp_size tdp_part_stride(targetSegmented_t, TDP_WHERE);
int (targetPartRank)(targetSegmented_t tdp_array) TDP_LABEL("targetPartRank");
int tdp_part_rank(targetSegmented_t, TDP_WHERE);

/* Copies a whole array from the host to its parts and their halos, or back. */
void (targetScatter)(targetSegmented_t tdp_array, const void *tdp_host) TDP_LABEL("targetScatter");
void tdp_scatter_array(targetSegmented_t, const void *, TDP_WHERE);
void (targetGather)(void *tdp_host, targetSegmented_t tdp_array) TDP_LABEL("targetGather");
void tdp_gather_array(void *, targetSegmented_t, TDP_WHERE);

/* Copies one device's clone to the others. */
void (targetBroadcast)(targetSegmented_t tdp_array, int tdp_rank) TDP_LABEL("targetBroadcast");
void tdp_broadcast_clone(targetSegmented_t, int, TDP_WHERE);

/* Copies between segmented arrays, however each is split. */
void (targetSegmentedCopy)(targetSegmented_t tdp_to, targetSegmented_t tdp_from) TDP_LABEL("targetSegmentedCopy");
void tdp_copy_segmented(targetSegmented_t, targetSegmented_t, TDP_WHERE);

/* Fills each halo from the parts that own its elements. Launches between the last two overlap the copies. */
void (targetExchangeHalo)(targetSegmented_t tdp_array) TDP_LABEL("targetExchangeHalo");
void tdp_exchange_halo(targetSegmented_t, TDP_WHERE);
void (targetBeginExchange)(targetSegmented_t tdp_array) TDP_LABEL("targetBeginExchange");
void tdp_begin_exchange(targetSegmented_t, TDP_WHERE);
void (targetEndExchange)(targetSegmented_t tdp_array) TDP_LABEL("targetEndExchange");
void tdp_end_exchange(targetSegmented_t, TDP_WHERE);

/* Reduces all elements to one. The result has the same bits with any number of devices. */
double (targetDoubleReduce)(targetSegmented_t tdp_array, int tdp_operation) TDP_LABEL("targetDoubleReduce");
double tdp_double_reduce(targetSegmented_t, int, TDP_WHERE);
float (targetFloatReduce)(targetSegmented_t tdp_array, int tdp_operation) TDP_LABEL("targetFloatReduce");
float tdp_float_reduce(targetSegmented_t, int, TDP_WHERE);
int (targetIntReduce)(targetSegmented_t tdp_array, int tdp_operation) TDP_LABEL("targetIntReduce");
int tdp_int_reduce(targetSegmented_t, int, TDP_WHERE);

/* Combines the clones element by element, and leaves the result in each. */
void (targetDoubleAllReduce)(targetSegmented_t tdp_array, int tdp_operation) TDP_LABEL("targetDoubleAllReduce");
void tdp_double_all_reduce(targetSegmented_t, int, TDP_WHERE);
void (targetFloatAllReduce)(targetSegmented_t tdp_array, int tdp_operation) TDP_LABEL("targetFloatAllReduce");
void tdp_float_all_reduce(targetSegmented_t, int, TDP_WHERE);
void (targetIntAllReduce)(targetSegmented_t tdp_array, int tdp_operation) TDP_LABEL("targetIntAllReduce");
void tdp_int_all_reduce(targetSegmented_t, int, TDP_WHERE);

/* Makes a stream on the current device. */
targetStream_t (targetStreamCreate)(void) TDP_LABEL("targetStreamCreate");
targetStream_t tdp_create_stream(TDP_WHERE);
void (targetStreamFree)(targetStream_t tdp_stream) TDP_LABEL("targetStreamFree");
void tdp_free_stream(targetStream_t, TDP_WHERE);

/* Chooses where this thread's launches and asynchronous calls go. */
void (targetUseStream)(targetStream_t tdp_stream) TDP_LABEL("targetUseStream");
void tdp_use_stream(targetStream_t, TDP_WHERE);
void (targetUseDefaultStream)(void) TDP_LABEL("targetUseDefaultStream");
void tdp_use_default_stream(TDP_WHERE);

/* Waits for a stream's work, or tells whether it has ended. */
void (targetStreamSynchronize)(targetStream_t tdp_stream) TDP_LABEL("targetStreamSynchronize");
void tdp_synchronize_stream(targetStream_t, TDP_WHERE);
int (targetStreamIsDone)(targetStream_t tdp_stream) TDP_LABEL("targetStreamIsDone");
int tdp_is_stream_done(targetStream_t, TDP_WHERE);

/* Makes the first stream's later work wait for the second's earlier work. */
void (targetStreamFollow)(targetStream_t tdp_later, targetStream_t tdp_earlier) TDP_LABEL("targetStreamFollow");
void tdp_follow_stream(targetStream_t, targetStream_t, TDP_WHERE);

/* Copies in the current stream. These may return before they have finished. */
void (copyToTargetAsync)(void *tdp_target, const void *tdp_host, tdp_size tdp_bytes) TDP_LABEL("copyToTargetAsync");
void tdp_copy_to_async(void *, const void *, tdp_size, TDP_WHERE);
void (copyFromTargetAsync)(void *tdp_host, const void *tdp_target, tdp_size tdp_bytes) TDP_LABEL("copyFromTargetAsync");
void tdp_copy_from_async(void *, const void *, tdp_size, TDP_WHERE);
void (copyOnTargetAsync)(void *tdp_to, const void *tdp_from, tdp_size tdp_bytes) TDP_LABEL("copyOnTargetAsync");
void tdp_copy_on_async(void *, const void *, tdp_size, TDP_WHERE);

/* Copies `width` layers of a lattice (SoA) into a buffer on the target, or back, in the current stream. */
void (targetPackFace)(double *tdp_buffer, const double *tdp_lattice, const int tdp_extent[3], tdp_size tdp_fields, int
    tdp_axis, int tdp_first, int tdp_width) TDP_LABEL("targetPackFace");
void tdp_pack_face(double *, const double *, const int *, tdp_size, int, int, int, TDP_WHERE);
void (targetUnpackFace)(double *tdp_lattice, const double *tdp_buffer, const int tdp_extent[3], tdp_size tdp_fields, int
    tdp_axis, int tdp_first, int tdp_width) TDP_LABEL("targetUnpackFace");
void tdp_unpack_face(double *, const double *, const int *, tdp_size, int, int, int, TDP_WHERE);

#endif

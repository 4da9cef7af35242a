/* The calls of targetdp/devices.h as functions, like those of ../plain_calls.c. */
#include "common/call.h"

#define NOWHERE NULL, 0

int (targetDeviceCount)(void) {
  return tdp_count_devices(NOWHERE);
}

int (targetGetDevice)(void) {
  return tdp_get_device(NOWHERE);
}

void (targetSetDevice)(int device) {
  tdp_choose_target_device(device, NOWHERE);
}

targetGroup (targetGroupCreate)(int count, const int *devices) {
  return tdp_create_group(count, devices, NOWHERE);
}

void (targetGroupFree)(targetGroup group) {
  tdp_free_group(group, NOWHERE);
}

int (targetGroupSize)(targetGroup group) {
  return tdp_group_size(group, NOWHERE);
}

int (targetGroupDevice)(targetGroup group, int rank) {
  return tdp_group_device(group, rank, NOWHERE);
}

void (targetBarrier)(targetGroup group) {
  tdp_group_barrier(group, NOWHERE);
}

targetSegmented (targetSplit)(targetGroup group, size_t count, size_t bytes) {
  return tdp_split(group, count, bytes, NOWHERE);
}

targetSegmented (targetSplitBlocks)(targetGroup group, size_t count, size_t bytes, size_t block) {
  return tdp_split_blocks(group, count, bytes, block, NOWHERE);
}

targetSegmented (targetSplitHalo)(targetGroup group, size_t count, size_t bytes, size_t block, size_t halo, int
    is_periodic) {
  return tdp_split_halo(group, count, bytes, block, halo, is_periodic, NOWHERE);
}

targetSegmented (targetSplitFields)(targetGroup group, size_t count, size_t bytes, size_t block, size_t halo, int
    is_periodic, size_t fields) {
  return tdp_split_fields(group, count, bytes, block, halo, is_periodic, fields, NOWHERE);
}

targetSegmented (targetClone)(targetGroup group, size_t count, size_t bytes) {
  return tdp_clone(group, count, bytes, NOWHERE);
}

void (targetSegmentedFree)(targetSegmented array) {
  tdp_free_segmented(array, NOWHERE);
}

void *(targetPart)(targetSegmented array) {
  return tdp_part_start(array, NOWHERE);
}

size_t (targetPartLength)(targetSegmented array) {
  return tdp_part_length(array, NOWHERE);
}

size_t (targetPartOffset)(targetSegmented array) {
  return tdp_part_offset(array, NOWHERE);
}

size_t (targetPartStride)(targetSegmented array) {
  return tdp_part_stride(array, NOWHERE);
}

int (targetPartRank)(targetSegmented array) {
  return tdp_part_rank(array, NOWHERE);
}

void (targetScatter)(targetSegmented array, const void *host) {
  tdp_scatter_array(array, host, NOWHERE);
}

void (targetGather)(void *host, targetSegmented array) {
  tdp_gather_array(host, array, NOWHERE);
}

void (targetBroadcast)(targetSegmented array, int rank) {
  tdp_broadcast_clone(array, rank, NOWHERE);
}

void (targetSegmentedCopy)(targetSegmented to, targetSegmented from) {
  tdp_copy_segmented(to, from, NOWHERE);
}

void (targetExchangeHalo)(targetSegmented array) {
  tdp_exchange_halo(array, NOWHERE);
}

void (targetBeginExchange)(targetSegmented array) {
  tdp_begin_exchange(array, NOWHERE);
}

void (targetEndExchange)(targetSegmented array) {
  tdp_end_exchange(array, NOWHERE);
}

double (targetDoubleReduce)(targetSegmented array, int operation) {
  return tdp_double_reduce(array, operation, NOWHERE);
}

float (targetFloatReduce)(targetSegmented array, int operation) {
  return tdp_float_reduce(array, operation, NOWHERE);
}

int (targetIntReduce)(targetSegmented array, int operation) {
  return tdp_int_reduce(array, operation, NOWHERE);
}

void (targetDoubleAllReduce)(targetSegmented array, int operation) {
  tdp_double_all_reduce(array, operation, NOWHERE);
}

void (targetFloatAllReduce)(targetSegmented array, int operation) {
  tdp_float_all_reduce(array, operation, NOWHERE);
}

void (targetIntAllReduce)(targetSegmented array, int operation) {
  tdp_int_all_reduce(array, operation, NOWHERE);
}

targetStream (targetStreamCreate)(void) {
  return tdp_create_stream(NOWHERE);
}

void (targetStreamFree)(targetStream stream) {
  tdp_free_stream(stream, NOWHERE);
}

void (targetUseStream)(targetStream stream) {
  tdp_use_stream(stream, NOWHERE);
}

void (targetUseDefaultStream)(void) {
  tdp_use_default_stream(NOWHERE);
}

void (targetStreamSynchronize)(targetStream stream) {
  tdp_synchronize_stream(stream, NOWHERE);
}

int (targetStreamIsDone)(targetStream stream) {
  return tdp_is_stream_done(stream, NOWHERE);
}

void (targetStreamFollow)(targetStream later, targetStream earlier) {
  tdp_follow_stream(later, earlier, NOWHERE);
}

void (copyToTargetAsync)(void *target, const void *host, size_t bytes) {
  tdp_copy_to_async(target, host, bytes, NOWHERE);
}

void (copyFromTargetAsync)(void *host, const void *target, size_t bytes) {
  tdp_copy_from_async(host, target, bytes, NOWHERE);
}

void (copyOnTargetAsync)(void *to, const void *from, size_t bytes) {
  tdp_copy_on_async(to, from, bytes, NOWHERE);
}

void (targetPackFace)(double *buffer, const double *lattice, const int extent[3], size_t fields, int axis, int first,
    int width) {
  tdp_pack_face(buffer, lattice, extent, fields, axis, first, width, NOWHERE);
}

void (targetUnpackFace)(double *lattice, const double *buffer, const int extent[3], size_t fields, int axis, int first,
    int width) {
  tdp_unpack_face(lattice, buffer, extent, fields, axis, first, width, NOWHERE);
}

/* Each case misuses the calls for devices in one way, and must stop on its own line with the words given. */
#include "targetDP.h"

__targetEntry__ void copy(float *to, const float *from, int length) {
  __targetTLPNoStride__(int i, length) to[i] = from[i];
}

int main(int count, char **arguments) {
  const targetGroup_t all = targetGroupCreate(0, NULL), pair = targetGroupCreate(2, (int[]){2, 0});
  const targetSegmented_t x = targetSplit(all, 100, 4), shorter = targetSplit(all, 99, 4), wide = targetSplit(all, 100, 8);
  const targetSegmented_t blocks = targetSplitBlocks(all, 100, 4, 16), halo = targetSplitHalo(all, 100, 4, 1, 2, 0);
  const targetSegmented_t on_pair = targetSplit(pair, 100, 4), clones = targetClone(all, 100, 4), none = {0};
  const targetStream_t stream = targetStreamCreate();
  float host[100] = {0}, *t_plain;
  double *t_lattice;
  const int extent[3] = {2, 3, 4};
  targetCalloc((void **)&t_plain, sizeof host);
  targetCalloc((void **)&t_lattice, 24 * sizeof(double));
  targetScatter(x, host);

  switch (count > 1 ? atoi(arguments[1]) : 0) {
#define CASE break; case __LINE__:
    default: puts("ok");
    CASE targetSetDevice(3); // stops: there is no device 3; this program has 3
    CASE targetSetDevice(-1); // stops: there is no device -1
    CASE targetGroupCreate(4, NULL); // stops: there is no device 3
    CASE targetGroupCreate(-2, NULL); // stops: cannot have -2 devices
    CASE targetGroupCreate(2, (int[]){1, 1}); // stops: device 1 is listed twice
    CASE targetGroupDevice(pair, 2); // stops: there is no rank 2
    CASE targetGroupFree(pair); targetBarrier(pair); // stops: the group has been freed
    CASE targetSplit(all, -1, 4); // stops: negative
    CASE targetSplit(all, 10, 0); // stops: size is 0
    CASE targetSplitBlocks(all, 10, 4, 0); // stops: a block has no elements
    CASE targetSplitHalo(all, 10, 4, 1, -1, 0); // stops: negative
    CASE targetSegmentedFree(x); targetSegmentedFree(x); // stops: the segmented array has been freed
    CASE targetGather(host, none); // stops: the segmented array was never made
    CASE targetScatter(x, NULL); // stops: the host pointer is NULL
    CASE targetScatter(x, t_plain); // stops: target memory
    CASE targetFree(targetPart(x)); // stops: part of a segmented array
    CASE targetSetDevice(1); targetPart(on_pair); // stops: has no part on the current device, 1
    CASE targetSegmentedCopy(shorter, x); // stops: the arrays do not match
    CASE targetSegmentedCopy(wide, x); // stops: 100 elements of 8 bytes
    CASE targetBroadcast(x, 0); // stops: must come from targetClone
    CASE targetBroadcast(clones, 3); // stops: there is no rank 3
    CASE targetFloatAllReduce(x, TARGETDP_SUM); // stops: must come from targetClone
    CASE targetDoubleReduce(x, TARGETDP_SUM); // stops: it takes elements of 8 bytes
    CASE targetFloatReduce(x, 7); // stops: 7 is not TARGETDP_SUM
    CASE targetExchangeHalo(x); // stops: has no halo
    CASE targetEndExchange(halo); // stops: no exchange of this array has begun
    CASE targetBeginExchange(halo); targetGather(host, halo); // stops: call targetEndExchange first
    CASE copy __targetLaunchAll__(all)(shorter, x, 1); // stops: the segments do not match: argument 1 has 99 elements
    CASE copy __targetLaunchAll__(all)(blocks, x, 1); // stops: in blocks of 16
    CASE copy __targetLaunchAll__(all)(on_pair, x, 1); // stops: belongs to another group
    CASE copy __targetLaunchAll__(all)(wide, x, 1); // stops: parameter 1 points to elements of 4 bytes
    CASE copy __targetLaunchAll__(all)(x, t_plain, 1); // stops: argument 2 is a plain pointer to the memory of device 0
    CASE copy __targetLaunchAll__(all)(x, x, targetFloatReduce(x, TARGETDP_MAX)); // stops: do it before the launch
    CASE targetPackFace(t_lattice, t_lattice, extent, 1, 2, 1, 1); // stops: the two ranges overlap
    CASE targetStreamFree(stream); targetUseStream(stream); // stops: the stream has been freed
    CASE targetSetDevice(1); copyToTargetAsync(t_plain, host, 4); // stops: the current stream is on device 1
    CASE copyOnTargetAsync(t_plain + 1, t_plain, 8); // stops: the two ranges overlap
    CASE copyFromTargetAsync(host, t_plain + 1, sizeof host); // stops: past the end
    CASE targetPackFace((double *)t_plain, t_lattice, extent, 1, 3, 0, 1); // stops: the axis is 3
    CASE targetPackFace((double *)t_plain, t_lattice, extent, 1, 1, 2, 2); // stops: do not lie in the 3 along axis 1
    CASE targetUnpackFace(t_lattice, (double *)t_plain, extent, 2, 0, 0, 1); // stops: past the end
  }
  return 0;
}

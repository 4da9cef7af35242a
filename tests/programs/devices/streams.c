/* Streams, asynchronous copies and faces. The executor runs work as late as it may, so a missing order shows. */
// devices: 1 2
#include "../check.h"
#include "targetDP.h"

enum { N = 300 };

/* Its variable lives in a frame between the TLPs, which two streams must not share. */
__targetEntry__ void add_twice(double *x, double step) {
  double total = step;
  __targetTLP__(int base, N) __targetILP__(int v) x[base + v] += total;
  total += x[0] * 0;
  __targetTLP__(int base, N) __targetILP__(int v) x[base + v] += total;
}

static void pipeline(void) {
  targetStream_t streams[2];
  double *host[2], *t_x[2];
  for (int n = 0; n < 2; n++) {
    streams[n] = targetStreamCreate();
    targetMallocHost((void **)&host[n], sizeof(double) * N);
    targetMalloc((void **)&t_x[n], sizeof(double) * N);
    for (int i = 0; i < N; i++) host[n][i] = i;
  }
  for (int n = 0; n < 2; n++) {
    targetUseStream(streams[n]);
    copyToTargetAsync(t_x[n], host[n], sizeof(double) * N);
    add_twice __targetLaunch__(N)(t_x[n], n + 1);
    copyFromTargetAsync(host[n], t_x[n], sizeof(double) * N);
  }
  targetStreamSynchronize(streams[0]);
  for (int i = 0; i < N; i++) CHECK(host[0][i] == i + 2);
  while (!targetStreamIsDone(streams[1])) {}
  for (int i = 0; i < N; i++) CHECK(host[1][i] == i + 4);

  /* The default stream and the others wait for each other. */
  add_twice __targetLaunch__(N)(t_x[0], 10);
  targetUseDefaultStream();
  add_twice __targetLaunch__(N)(t_x[0], 100);
  targetUseStream(streams[0]);
  copyOnTargetAsync(t_x[1], t_x[0], sizeof(double) * N);
  CHECK(targetDoubleMin(t_x[1], N) == 222);
  for (int n = 0; n < 2; n++) {
    targetStreamFree(streams[n]);
    targetFree(host[n]);
    targetFree(t_x[n]);
  }
}

static void across_devices(void) {
  targetStream_t streams[2];
  double *t_x[2], host[N];
  for (int n = 0; n < 2; n++) {
    targetSetDevice(n % targetDeviceCount());
    streams[n] = targetStreamCreate();
    targetCalloc((void **)&t_x[n], sizeof host);
  }
  targetUseStream(streams[0]);
  CHECK(targetGetDevice() == 0);
  add_twice __targetLaunch__(N)(t_x[0], 3);
  targetStreamFollow(streams[1], streams[0]);
  targetUseStream(streams[1]);
  copyOnTargetAsync(t_x[1], t_x[0], sizeof host);
  add_twice __targetLaunch__(N)(t_x[1], 1);
  /* A copy waits for the device that owns the memory, whichever is current. */
  targetSetDevice(0);
  copyFromTarget(host, t_x[1], sizeof host);
  for (int i = 0; i < N; i++) CHECK(host[i] == 8);

  /* A copy to another device is ordered with that one's work too, as is a scatter with a copy to its source. */
  add_twice __targetLaunch__(N)(t_x[0], 10);
  copyOnTargetAsync(t_x[1], t_x[0], sizeof host);
  CHECK(targetDoubleMax(t_x[1], N) == 26);
  const targetGroup_t group = targetGroupCreate(0, NULL);
  const targetSegmented_t array = targetSplit(group, N, sizeof(double));
  double *pinned;
  targetMallocHost((void **)&pinned, sizeof host);
  copyFromTargetAsync(pinned, t_x[0], sizeof host);
  targetScatter(array, pinned);
  CHECK(targetDoubleReduce(array, TARGETDP_SUM) == 26 * N);
  targetSegmentedFree(array), targetGroupFree(group), targetFree(pinned);
  for (int n = 0; n < 2; n++) targetStreamFree(streams[n]), targetFree(t_x[n]);
}

static void faces(int axis, int first, int width) {
  enum { FIELDS = 2, SITES = 4 * 5 * 6, ALL = FIELDS * SITES };
  const int extent[3] = {4, 5, 6};
  double lattice[ALL], packed[ALL], *t_lattice, *t_other, *t_packed;
  const size_t packed_bytes = sizeof(double) * ALL / extent[axis] * width;
  for (int i = 0; i < ALL; i++) lattice[i] = i + 1;
  targetMalloc((void **)&t_lattice, sizeof lattice);
  targetCalloc((void **)&t_other, sizeof lattice);
  targetMalloc((void **)&t_packed, packed_bytes);
  copyToTarget(t_lattice, lattice, sizeof lattice);
  targetPackFace(t_packed, t_lattice, extent, FIELDS, axis, first, width);
  targetUnpackFace(t_other, t_packed, extent, FIELDS, axis, first, width);
  copyFromTarget(packed, t_packed, packed_bytes);
  copyFromTarget(lattice, t_other, sizeof lattice);
  for (int i = 0, next = 0, at[3]; i < ALL; i++) {
    targetCoords3D(at, extent, i % SITES);
    const int is_chosen = at[axis] >= first && at[axis] < first + width;
    CHECK(lattice[i] == (is_chosen ? i + 1 : 0) && (!is_chosen || packed[next++] == i + 1));
  }
  targetFree(t_lattice), targetFree(t_other), targetFree(t_packed);
}

int main(void) {
  pipeline();
  across_devices();
  for (int axis = 0; axis < 3; axis++) faces(axis, 0, 1), faces(axis, 2, 2), faces(axis, 1, 0);
  return PASS();
}

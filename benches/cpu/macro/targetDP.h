/* The rival that most users come from: the keywords as macros over OpenMP. It has just what the benchmark needs.
 * Extents must be multiples of VVL. -DLANES_SIMD puts `omp simd` on each ILP. */
#ifndef MACRO_TARGETDP_H
#define MACRO_TARGETDP_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifndef VVL
#define VVL 1
#endif

#define THREADED_LOOP(index, extent, step) \
  _Pragma("omp parallel for schedule(static)") for (index = 0; index < (extent); index += step)

#ifdef LANES_SIMD
#define LANE_PRAGMA _Pragma("omp simd")
#else
#define LANE_PRAGMA
#endif

#define __targetTLP__(index, extent) THREADED_LOOP(index, extent, VVL)
#define __targetTLPNoStride__(index, extent) THREADED_LOOP(index, extent, 1)
#define __targetILP__(lane) LANE_PRAGMA for (lane = 0; lane < VVL; lane++)

/* The host is the target, so these mean nothing. */
#define __target__
#define __targetConst__
#define __targetEntry__
#define __targetLaunch__(extent)
#define __targetLaunchNoStride__(extent)
#define targetSynchronize() ((void)0)

#define copyConstToTarget(to, from, bytes) memcpy(to, from, bytes)
#define copyFromTarget(to, from, bytes) memcpy(to, from, bytes)
#define copyToTarget(to, from, bytes) memcpy(to, from, bytes)
#define targetFree(memory) free(memory)

static inline void targetMalloc(void **memory, size_t bytes) {
  if (posix_memalign(memory, 64, bytes) == 0) return;
  fprintf(stderr, "targetMalloc: no memory for %zu bytes\n", bytes);
  exit(1);
}

static inline int targetIndex3D(int x, int y, int z, const int extent[3]) {
  return (x * extent[1] + y) * extent[2] + z;
}

static inline void targetCoords3D(int coords[3], const int extent[3], int index) {
  int row = index / extent[2];
  coords[0] = row / extent[1];
  coords[1] = row % extent[1];
  coords[2] = index % extent[2];
}

#endif

/* Coordinates of indices near the ends of their types, and subscripts that wrap and so are not consecutive. */
#include <limits.h>

#include "../check.h"
#include "targetDP.h"

enum { N = 70, ROUND = 256 };

#define COORDINATES(name, type) \
  __targetEntry__ void name(long *out, type first, type ny, type nz) { \
    __targetTLP__(int base, N) __targetILP__(int v) { \
      const type i = first + (base + v), x = i / (ny * nz), y = i / nz % ny, z = i % nz; \
      out[base + v] = x; \
      out[N + base + v] = y; \
      if (z >= 1 && z < nz - 1) out[2 * N + base + v] = z; \
    } \
  } \
  static void check_##name(long *out, type first, type ny, type nz) { \
    for (int k = 0; k < 3 * N; k++) out[k] = -1; \
    name __targetLaunch__(N)(out, first, ny, nz); \
    targetSynchronize(); \
    for (int k = 0; k < N; k++) { \
      const type i = first + k, z = i % nz; \
      CHECK(out[k] == (long)(i / (ny * nz)) && out[N + k] == (long)(i / nz % ny)); \
      CHECK(out[2 * N + k] == (z >= 1 && z < nz - 1 ? (long)z : -1)); \
    } \
  }

COORDINATES(of_int, int)
COORDINATES(of_unsigned, unsigned)
COORDINATES(of_long, long)
COORDINATES(of_size, size_t)

__targetEntry__ void by_the_library(long *out, int first, int ny, int nz) {
  const int extent[3] = {INT_MAX / (ny * nz), ny, nz};
  __targetTLPNoStride__(int k, N) {
    int at[3];
    targetCoords3D(at, extent, first + k);
    for (int axis = 0; axis < 3; axis++) out[axis * N + k] = at[axis];
  }
}

__targetEntry__ void narrowed(long *out, const long *ring, int first, unsigned back) {
  __targetTLP__(int base, N) __targetILP__(int v) {
    const int i = base + v;
    const unsigned char slot = first + i;
    out[i] = ring[slot];
    out[N + i] = (ring + ROUND / 2)[(signed char)(first + i)];
    out[2 * N + i] = ring[(i - back) / 2 % ROUND] + ring[(first + i) & (ROUND - 1)];
  }
}

int main(void) {
  long *out, *ring;
  targetMallocUnified((void **)&out, 3 * N * sizeof *out);
  targetMallocUnified((void **)&ring, ROUND * sizeof *ring);

  for (int nz = 1; nz < 40; nz += 6) {
    check_of_int(out, INT_MAX - (N - 1), 3, nz);
    check_of_int(out, INT_MIN, 3, nz);
    check_of_int(out, -N / 2, 2, nz);
    check_of_int(out, -N / 2, -2, nz);
    check_of_int(out, -N / 2, 2, -nz);
    check_of_unsigned(out, INT_MAX - 20u, 3, nz);
    check_of_unsigned(out, UINT_MAX - 20u, 3, nz);
    check_of_long(out, (1L << 32) - 20, 3, nz);
    check_of_long(out, (1L << 53) - 20, 3, nz);
    check_of_long(out, LONG_MAX - (N - 1), 3, nz);
    check_of_size(out, (size_t)-21, 3, nz);
  }
  check_of_int(out, INT_MAX - (N - 1), 1, INT_MAX - 9);
  check_of_int(out, 46340 * 46340 - 20, 46340, 46340);
  /* The product of the extents wraps round to 65536 * 3. */
  check_of_unsigned(out, 65536 * 3 - 20, 65539, 65536);
  check_of_unsigned(out, UINT_MAX - 90u, 1, UINT_MAX - 60u);
  check_of_long(out, (1L << 33) - 20, 2, (1L << 32) + 5);

  const int ny = 1289, nz = 1291, first = 1290 * ny * nz - N;
  by_the_library __targetLaunchNoStride__(N)(out, first, ny, nz);
  targetSynchronize();
  for (int k = 0; k < N; k++) CHECK(out[k] == 1289 && out[N + k] == ny - 1 && out[2 * N + k] == nz - N + k);

  for (int k = 0; k < ROUND; k++) ring[k] = k * k;
  for (int start = 101; start < ROUND; start += 130) {
    narrowed __targetLaunch__(N)(out, ring, start, 13);
    targetSynchronize();
    for (int i = 0; i < N; i++) {
      CHECK(out[i] == ring[(start + i) % ROUND] && out[N + i] == ring[(start + i + ROUND / 2) % ROUND]);
      CHECK(out[2 * N + i] == ring[(i - 13 + 2 * ROUND) / 2 % ROUND] + ring[(start + i) % ROUND]);
    }
  }
  targetFree(out);
  targetFree(ring);
  return PASS();
}

/* Each kernel is one small step from a loop nest with a halo test, and taking it for one gives a wrong result.
 * The host runs the same statements in a plain loop. */
#include <limits.h>

#include "../check.h"
#include "targetDP.h"

enum { MOST = 6 * 5 * 19 + 40 };

#define CASE(name, ...) \
  __targetEntry__ void name(int *out, int n, int nx, int ny, int nz, int h) { \
    __targetTLP__(int base, n) __targetILP__(int v) { \
      int i = base + v, x = i / (ny * nz), y = i / nz % ny, z = i % nz; \
      (void)nx, (void)h, (void)x, (void)y, (void)z; \
      __VA_ARGS__ \
      out[i] += 1 + x + 10 * y + 100 * z; \
    } \
  } \
  static void check_##name(int *out, int n, int nx, int ny, int nz, int h) { \
    int want[MOST] = {0}; \
    memset(out, 0, sizeof want); \
    name __targetLaunch__(n)(out, n, nx, ny, nz, h); \
    for (volatile int site = 0; site < n; site++) { \
      int i = site, x = i / (ny * nz), y = i / nz % ny, z = i % nz; \
      __VA_ARGS__ \
      want[i] += 1 + x + 10 * y + 100 * z; \
    } \
    targetSynchronize(); \
    CHECK(memcmp(out, want, sizeof want) == 0); \
  }

/* The width may be negative, or more than the extent. */
CASE(any_width, if (x < h || x >= nx - h || y < h || y >= ny - h || z < h || z >= nz - h) continue;)
CASE(wrapped_x, x %= nx; if (x == 0 || x == nx - 1) continue;)
CASE(x_beyond_its_extent, if (x == 0 || x == nx - 1 || z == h) continue;)
CASE(swapped_extents, y = i / ny % nz; if (y < 1 || y >= ny - 1 || z < 1) continue;)
CASE(other_row_length, z = i % (nz + 1); if (z < 1 || z >= nz - 1) continue;)
CASE(shifted_z, z = (i + h) % nz; if (z < 1 || y < 1) continue;)
CASE(remainder_of_another_plane, y = (i - x * nx * nz) / nz; if (y < 1 || y >= ny - 1) continue;)
CASE(divisor_by_site, z = i % (nz + x); if (z < 1 || z >= nz - 1) continue;)
CASE(changed_coordinate, if (y % 2) z = nz - 1 - z; if (z < 2) continue;)
CASE(triangle, if (z < y - h || z + x >= nz) continue;)
CASE(two_stretches, if (z >= h && z < nz - 2 && z != nz / 2) continue;)
CASE(unsigned_test, if ((unsigned)(z - h) >= (unsigned)(nz - 2 * h)) continue;)
CASE(real_test, if (z < 0.5 * h || z > nz - 1.5) continue;)
CASE(scaled_test, if (3 * z < h - 4 || -2 * z <= h - nz || (z - 3) / 2 == 0) continue;)
CASE(narrow_test, if ((signed char)(z * 20) < h) continue;)
/* No test overflows, but moving a term to its other side would. */
CASE(far_bounds, if (z > INT_MAX - (h > 0) || z - 9 < INT_MIN + (h & 1) || z - 9 > INT_MAX - 1) continue;)

int main(void) {
  static void (*const checks[])(int *, int, int, int, int, int) = {
      check_any_width, check_wrapped_x, check_x_beyond_its_extent, check_swapped_extents,
      check_other_row_length, check_shifted_z, check_remainder_of_another_plane, check_divisor_by_site,
      check_changed_coordinate, check_triangle, check_two_stretches, check_unsigned_test, check_real_test,
      check_scaled_test, check_narrow_test, check_far_bounds};
  static const int shapes[][3] = {{6, 5, 19}, {3, 4, 8}, {4, 3, 3}, {2, 6, 1}, {1, 1, 17}};
  static const int widths[] = {-2, 0, 1, 2, 11};
  int *out;
  targetMallocUnified((void **)&out, MOST * sizeof *out);
  for (size_t c = 0; c < sizeof checks / sizeof *checks; c++)
    for (int s = 0; s < 5; s++)
      for (int w = 0; w < 5; w++) {
        const int nx = shapes[s][0], ny = shapes[s][1], nz = shapes[s][2];
        const int beyond[] = {0, 37, -5};
        checks[c](out, nx * ny * nz + beyond[(s + w) % 3], nx, ny, nz, widths[w]);
      }
  targetFree(out);
  return PASS();
}

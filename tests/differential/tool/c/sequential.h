/* The targetDP calls in plain C, for the sequential form of the kernels. */
#include "harness.h"

static int tc_sites, tc_nx, tc_ny, tc_nz, tc_extent[3];
static double tc_weights[FIELDS];
static lattice tc_shape;

static int lanes = VVL;

/* A second run takes the chunks backwards, and has other values in unset variables. A kernel that is
 * changed by either is the generator's fault. */
static int is_backwards;

#define POISON(variable) memset(&variable, is_backwards ? 0x11 : 0x42, sizeof variable)
#define SAVE(variable) char saved_##variable[sizeof variable]; memcpy(saved_##variable, &variable, sizeof variable)
#define RESTORE(variable) memcpy(&variable, saved_##variable, sizeof variable)

static inline int targetLanes(void) {
  return lanes;
}

static inline int targetIndex3D(int x, int y, int z, const int extent[3]) {
  return (x * extent[1] + y) * extent[2] + z;
}

static inline void targetCoords3D(int coords[3], const int extent[3], int index) {
  coords[0] = index / (extent[1] * extent[2]);
  coords[1] = index / extent[2] % extent[1];
  coords[2] = index % extent[2];
}

static inline void targetAtomicAdd(int *sum, int term) {
  *sum += term;
}

void set_sequential_constants(const lattice *shape, const double weights[FIELDS], int backwards) {
  tc_sites = shape->sites;
  tc_nx = shape->extent[0], tc_ny = shape->extent[1], tc_nz = shape->extent[2];
  memcpy(tc_extent, shape->extent, sizeof tc_extent);
  memcpy(tc_weights, weights, sizeof tc_weights);
  tc_shape = *shape;
  is_backwards = backwards;
}

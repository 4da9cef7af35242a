/* The constants that every translated kernel may read. One file defines them. */
#include "harness.h"
#include "targetDP.h"

extern __targetConst__ int tc_sites, tc_nx, tc_ny, tc_nz, tc_extent[3];
extern __targetConst__ double tc_weights[FIELDS];
extern __targetConst__ lattice tc_shape;

#ifdef DEFINE_CONSTANTS
__targetConst__ int tc_sites, tc_nx, tc_ny, tc_nz, tc_extent[3];
__targetConst__ double tc_weights[FIELDS];
__targetConst__ lattice tc_shape;

void set_translated_constants(const lattice *shape, const double weights[FIELDS]) {
  copyConstToTarget(&tc_sites, &shape->sites, sizeof tc_sites);
  copyConstToTarget(&tc_nx, &shape->extent[0], sizeof tc_nx);
  copyConstToTarget(&tc_ny, &shape->extent[1], sizeof tc_ny);
  copyConstToTarget(&tc_nz, &shape->extent[2], sizeof tc_nz);
  copyConstToTarget(tc_extent, shape->extent, sizeof tc_extent);
  copyConstToTarget(tc_weights, weights, sizeof tc_weights);
  copyConstToTarget(&tc_shape, shape, sizeof tc_shape);
}
#endif

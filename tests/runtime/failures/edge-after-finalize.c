/* The halo width is gone after targetFinalize3D. */
#include "targetDP.h"

int main(void) {
  double host[16] = {0};
  double *target;
  targetCalloc((void **)&target, 8 * sizeof(double));
  int extent[3] = {2, 2, 2};
  targetInit3D(extent, 1, 1);
  targetFinalize3D();
  copyFromTarget3DEdge(host, target, extent, 1); // stops: targetInit3D
  return 0;
}

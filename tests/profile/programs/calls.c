/* Each call of the API that moves data. The lattice is 4 x 5 x 6, with 2 fields. */
#include "targetDP.h"

typedef struct {
  double *values;
} holder;

int main(void) {
  static double host[240];
  static char mask[120] = {1, 0, 1, 1};
  int extent[3] = {4, 5, 6}, chosen[2] = {7, 9};
  double *field;
  holder on_host = {host}, image, *on_target;
  targetMalloc((void **)&field, sizeof host);
  targetMalloc((void **)&on_target, sizeof *on_target);
  targetInit3D(extent, 2, 1);
  for (int round = 1; round <= 3; round++)
    copyToTarget(field, host, 100 * (size_t)round);                      // profile: copy-in 3 bytes=600
  copyFromTarget(host, field, sizeof host);                              // profile: copy-out 1 bytes=1920
  copyFromTarget(host, field, 0);
  targetZero(field, 240);                                                // profile: fill 1 bytes=1920
  targetSetConstant(field, 2, 10);                                       // profile: fill 1 bytes=80
  targetAoS2SoA(field, 120, 2);                                          // profile: transpose 1 bytes=2*1920
  copyToTargetMasked(field, host, 120, 2, mask);                         // profile: copy-in 1 bytes=3*16
  copyFromTargetSubset(host, field, chosen, 2, 120, 2);                  // profile: copy-out 1 bytes=2*16
  copyToTarget3DHalo(field, host, extent, 2);                            // profile: copy-in 1 bytes=96*16
  image.values = field;
  copyToTarget(on_target, &image, sizeof image);                         // profile: copy-in 1 bytes=8
  copyDeepDoubleArrayToTarget(on_target, &on_host, &on_host.values, 30); // profile: copy-in 1 bytes=240
  const double sum = targetDoubleSum(field, 240);                        // profile: reduction 1 bytes=1920
  const int most = targetIntMax((int *)field, 11);                       // profile: reduction 1 bytes=44
  return sum < 0 || most < 0;
}

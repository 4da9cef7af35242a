/* The calls are functions too, and share their memory with the calls that carry a line. */
#include "check.h"

int main(void) {
  void (*volatile allocate)(void **, size_t) = targetCalloc;
  void (*volatile copy)(void *, const void *, size_t) = copyToTarget;
  void (*volatile release)(void *) = targetFree;
  double (*const reductions[])(const double *, size_t) = {targetDoubleSum, targetDoubleMin, targetDoubleMax};
  int (*volatile index_of)(int, int, int, const int *) = targetIndex3D;
  void (*volatile coords_of)(int *, const int *, int) = targetCoords3D;
  const double expected[] = {3, -2, 5};
  const int extent[3] = {2, 3, 4};
  int coords[3];
  double *target;

  allocate((void **)&target, 3 * sizeof *target);
  copy(target, (double[]){5, -2}, 2 * sizeof *target);
  for (size_t i = 0; i < LENGTH(reductions); i++) CHECK(reductions[i](target, 3) == expected[i]);
  targetFree(target);
  release(on_target(expected, sizeof expected));

  coords_of(coords, extent, 23);
  CHECK(coords[0] == 1 && coords[1] == 2 && coords[2] == 3 && index_of(1, 0, 1, extent) == 13);
  return pass();
}

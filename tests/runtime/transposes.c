/* Changing layout in place, for long, wide and degenerate arrays. */
#include "check.h"

static void check_shape(size_t sites, size_t fields) {
  const size_t count = sites * fields, bytes = count * sizeof(double);
  double *values = malloc(bytes + 1);
  for (size_t i = 0; i < count; i++) values[i] = i;
  double *target = on_target(values, bytes);

  targetAoS2SoA(target, sites, fields);
  copyFromTarget(values, target, bytes);
  for (size_t site = 0; site < sites; site++)
    for (size_t field = 0; field < fields; field++) CHECK(values[field * sites + site] == site * fields + field);

  targetSoA2AoS(target, sites, fields);
  copyFromTarget(values, target, bytes);
  for (size_t i = 0; i < count; i++) CHECK(values[i] == i);
  targetFree(target);
  free(values);
}

int main(void) {
  const size_t shapes[][2] = {{0, 3}, {1, 5}, {5, 1}, {2, 3}, {4, 4}, {33, 65}, {4001, 19}};
  for (size_t s = 0; s < LENGTH(shapes); s++) check_shape(shapes[s][0], shapes[s][1]);
  return pass();
}

/* targetCoords3D agrees with integer division, also next to the multiples where rounding would show. */
#include <limits.h>

#include "check.h"

static void check_index(const int extent[3], long long wide_index) {
  if (wide_index > INT_MAX) return;
  const int index = (int)wide_index;
  int coords[3];
  targetCoords3D(coords, extent, index);
  CHECK(coords[0] == index / extent[2] / extent[1]);
  CHECK(coords[1] == index / extent[2] % extent[1]);
  CHECK(coords[2] == index % extent[2]);
  CHECK(targetIndex3D(coords[0], coords[1], coords[2], extent) == index);
}

static void check_multiples(const int extent[3], long long step) {
  const long long last = INT_MAX / step * step;
  for (int k = 0; k < 20 && k * step <= last; k++)
    for (int beside = -1; beside <= 1; beside++) {
      check_index(extent, k * step + beside);
      check_index(extent, -k * step + beside);
      check_index(extent, last - k * step + beside);
    }
}

int main(void) {
  const int large[] = {1, 2, 3, 49, 1290, 46341, 65537, 1000003, INT_MAX};
  for (int y = 1; y <= 110; y++)
    for (int z = 1; z <= 110; z++) {
      check_multiples((int[3]){1, y, z}, z);
      check_multiples((int[3]){1, y, z}, y * z);
    }
  for (size_t y = 0; y < LENGTH(large); y++)
    for (size_t z = 0; z < LENGTH(large); z++) {
      const int extent[3] = {1, large[y], large[z]};
      check_multiples(extent, large[z]);
      check_multiples(extent, (long long)large[y] * large[z]);
      check_index(extent, INT_MAX);
    }

  /* They behave as functions: one statement, one value, arguments evaluated once. */
  int coords[3], index = 59;
  if (index) targetCoords3D(coords, (int[3]){3, 4, 5}, index++);
  else CHECK(0);
  CHECK(index == 60 && coords[0] == 2 && coords[1] == 3 && coords[2] == 4);
  CHECK(2 * targetIndex3D(1, 1, 1, (int[3]){3, 4, 5}) == 52);
  CHECK(targetLanes() == VVL && NILP == VVL);
  return pass();
}

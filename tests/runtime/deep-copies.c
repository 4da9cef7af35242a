/* The member's type tells a pointer in an object from an array in it. */
#include "check.h"

typedef struct {
  int tag;
  double row[3], grid[2][2];
  double *outside;
  double *restrict unaliased;
  double (*pairs)[2];
} object;

int main(void) {
  double outside[2] = {1, 2}, unaliased[2] = {3, 4}, pairs[1][2] = {{5, 6}}, got[2];
  const double zeros[2] = {0, 0};
  object host = {1, {7, 8, 9}, {{10, 11}, {12, 13}}, outside, unaliased, pairs}, image = {.tag = 2};
  image.outside = on_target(zeros, sizeof zeros);
  image.unaliased = on_target(zeros, sizeof zeros);
  image.pairs = on_target(zeros, sizeof zeros);
  object *target = on_target(&image, sizeof image);

  copyDeepDoubleArrayToTarget(target, &host, &host.outside, 2);
  copyDeepDoubleArrayToTarget(target, &host, &host.unaliased, 2);
  copyDeepDoubleArrayToTarget(target, &host, &host.pairs, 2);
  copyDeepDoubleArrayToTarget(target, &host, host.row + 1, 2);
  copyDeepDoubleArrayToTarget(target, &host, host.grid, 3);
  copyFromTarget(&image, target, sizeof image);
  CHECK(image.tag == 2 && image.row[0] == 0 && image.row[1] == 8 && image.row[2] == 9);
  CHECK(image.grid[0][0] == 10 && image.grid[1][0] == 12 && image.grid[1][1] == 0);
  copyFromTarget(got, image.outside, sizeof got);
  CHECK(got[0] == 1 && got[1] == 2);
  copyFromTarget(got, image.unaliased, sizeof got);
  CHECK(got[0] == 3 && got[1] == 4);
  copyFromTarget(got, image.pairs, sizeof got);
  CHECK(got[0] == 5 && got[1] == 6);

  targetSetConstant(image.outside, -1, 2);
  copyDeepDoubleArrayFromTarget(&host, target, &host.outside, 1);
  CHECK(host.outside == outside && outside[0] == -1 && outside[1] == 2);
  copyDeepDoubleArrayFromTarget(&host, target, (void *)&host.outside, 2);
  CHECK(host.outside == outside && outside[1] == -1);
  copyDeepDoubleArrayFromTarget(&host, target, &host.row, 3);
  CHECK(host.row[0] == 0 && host.row[2] == 9 && host.tag == 1);

  targetFree(image.outside);
  targetFree(image.unaliased);
  targetFree(image.pairs);
  targetFree(target);
  return pass();
}

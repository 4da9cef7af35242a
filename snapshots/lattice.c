/* Coordinates from a flat index, a halo test, and an atomic update. */
#include "targetDP.h"

__targetConst__ int t_extent[3] = {3, 4, 5};

__targetEntry__ void count_interior(int *count, int sites) {
  __targetTLPNoStride__(int site, sites) {
    int at[3];
    targetCoords3D(at, t_extent, site);
    if (at[2] > 0 && at[2] < t_extent[2] - 1) targetAtomicAdd(count, 1);
  }
}

int main(void) {
  int *t_count;
  targetCalloc((void **)&t_count, sizeof(int));
  count_interior __targetLaunch__(60)(t_count, 60);
  puts(targetIntSum(t_count, 1) == 36 ? "ok" : "wrong");
  return 0;
}

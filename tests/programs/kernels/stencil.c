/* A lattice kernel as applications write them: coordinates, a halo test, and scratch for each lane. */
#include "../check.h"
#include "targetDP.h"
enum { X = 7, Y = 6, Z = 9, SITES = X * Y * Z };

__targetConst__ int t_extent[3];

__target__ static void gradient(const double *field, int neighbours[3][VVL], const int inside[VVL], int base,
                                double result[3][VVL]) {
  int v, axis;
  for (axis = 0; axis < 3; axis++) {
    __targetILP__(v) result[axis][v] = inside[v] ? field[neighbours[axis][v]] - field[base + v] : 0;
  }
}

__targetEntry__ void squared_gradient(double *out, const double *field) {
  int base;
  __targetTLP__(base, t_extent[0] * t_extent[1] * t_extent[2]) {
    int v, at[3], inside[VVL], neighbours[3][VVL];
    double slopes[3][VVL];
    __targetILP__(v) {
      targetCoords3D(at, t_extent, base + v);
      inside[v] = at[0] < t_extent[0] - 1 && at[1] < t_extent[1] - 1 && at[2] < t_extent[2] - 1;
      for (int axis = 0; axis < 3; axis++)
        neighbours[axis][v] = targetIndex3D(at[0] + (axis == 0), at[1] + (axis == 1), at[2] + (axis == 2), t_extent);
    }
    gradient(field, neighbours, inside, base, slopes);
    for (int axis = 0; axis < 3; axis++) __targetILP__(v) out[base + v] += slopes[axis][v] * slopes[axis][v];
  }
}

int main(void) {
  const int extent[3] = {X, Y, Z};
  double (*field)[Y][Z], (*out)[Y][Z];
  targetCallocUnified((void **)&field, X * sizeof *field);
  targetCallocUnified((void **)&out, X * sizeof *out);
#define EACH_POINT for (int x = 0; x < X; x++) for (int y = 0; y < Y; y++) for (int z = 0; z < Z; z++)
  EACH_POINT field[x][y][z] = x * x + 3 * y - z;
  copyConstToTarget(t_extent, extent, sizeof extent);
  squared_gradient __targetLaunch__(SITES)(**out, **field);
  targetSynchronize();
  EACH_POINT CHECK(out[x][y][z] == (x < X - 1 && y < Y - 1 && z < Z - 1 ? (2 * x + 1) * (2 * x + 1) + 10 : 0));
  return PASS();
}

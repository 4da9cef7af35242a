/* A D3Q19 lattice Boltzmann solver. Its kernels are in duct-kernels.h.
 *
 * A body force sets the fluid in a square duct moving from rest. The program compares the flow with the
 * exact solution, reports its own speed, and draws a picture.
 *
 *   lattice-boltzmann [WIDTH [STEPS [PICTURE.png]]]      defaults: 24, 2 * WIDTH^2, duct.png
 *
 * The duct runs along x, is periodic, and holds WIDTH^3 fluid sites.
 */
#include "driver.h"
#include "duct-exact.h"
#include "duct-kernels.h"
#include "duct-picture.h"

/* Fills the halo at each end of the duct with what enters there from the other end. */
__targetEntry__ void wrap_around(double *f) {
  const int plane = t_duct.plane, length = t_duct.sites - 2 * plane;
  __targetTLP__(int base, plane) {
    for (int q = 0; q < Q; q++) {
      double *halo = f + q * t_duct.sites + base;
      if (velocity[q][0] > 0) __targetILP__(int v) halo[v] = halo[length + v];
      if (velocity[q][0] < 0) __targetILP__(int v) halo[plane + length + v] = halo[plane + v];
    }
  }
}

/* Runs the simulation, fills `speed`, and returns the seconds that the time steps took. */
static double simulate(double *speed, int width, int steps) {
  const lattice duct = duct_of(width, width);
  double *t_f[2], *t_speed;
  char *t_solid;

  copyConstToTarget(&t_duct, &duct, sizeof duct);
  targetMalloc((void **)&t_solid, duct.sites);
  targetMalloc((void **)&t_speed, sizeof(double) * width * width);
  for (int copy = 0; copy < 2; copy++) {
    targetMalloc((void **)&t_f[copy], sizeof(double) * Q * duct.sites);
    initialise __targetLaunchNoStride__(duct.sites)(t_f[copy], t_solid);
  }
  targetSynchronize();

  const double start = seconds();
  for (int step = 0; step < steps; step++) {
    wrap_around __targetLaunch__(duct.plane)(t_f[step % 2]);
    stream_and_collide __targetLaunch__(duct.sites)(t_f[1 - step % 2], t_f[step % 2], t_solid, 1, width);
  }
  targetSynchronize();
  const double elapsed = seconds() - start;

  measure_speed __targetLaunchNoStride__(width * width)(t_speed, t_f[steps % 2], 1, width);
  copyFromTarget(speed, t_speed, sizeof(double) * width * width);
  targetFree(t_f[0]);
  targetFree(t_f[1]);
  targetFree(t_solid);
  targetFree(t_speed);
  return elapsed;
}

int main(int argc, char **argv) {
  /* Beyond this width, an index into f would not fit an int. */
  const int width = argc > 1 ? whole_number("WIDTH", argv[1], 4, 480) : 24;
  const int steps = argc > 2 ? whole_number("STEPS", argv[2], 1, 1000000000) : 2 * width * width;
  const char *picture = argc > 3 ? argv[3] : "duct.png";

  double *speed = calloc(width * width, sizeof *speed), *exact = calloc(width * width, sizeof *exact);
  if (!speed || !exact) return perror("calloc"), 1;
  const double elapsed = simulate(speed, width, steps);
  printf("duct of %d x %d x %d sites, %d steps in %.2f s\n", width, width, width, steps, elapsed);
  printf("%.1f million site updates a second\n", 1e-6 * width * width * width * steps / elapsed);
  const int is_right = is_near_exact(speed, exact, width, steps);

  if (!write_duct_picture(picture, speed, exact, width)) return perror(picture), 1;
  printf("picture written to %s\n", picture);
  free(speed);
  free(exact);
  puts(is_right ? "ok" : "wrong");
  return !is_right;
}

/* Heat spreads through a cube that is shared out among all devices, in slabs along x. Each device updates
 * the interior of its slab while the halos are exchanged. The result is checked against the exact one.
 *
 *   stencil-devices [WIDTH [STEPS]]      defaults: 20, 25
 *
 * The cube is periodic in x, and has cold walls in y and z. Its checksum is the same with any number of devices.
 */
// devices: 1 2 3 5
#include <inttypes.h>
#include <math.h>

#include "driver.h"
#include "targetDP.h"

#define PI 3.14159265358979323846

/* Every device has this, whichever one is current when it is set. */
static __targetConst__ int t_side;

/* The sites from `first` up to `end` of a slab. Its halos are the planes before its start and after its end. */
__targetEntry__ void diffuse(double *restrict next, const double *restrict last, int first, int end) {
  const int side = t_side, plane = side * side;
  __targetTLP__(int base, end - first) {
    __targetILP__(int lane) {
      const int y = (base + lane) / side % side, z = (base + lane) % side;
      const double *at = last + first + base + lane;
      if (y > 0 && y < side - 1 && z > 0 && z < side - 1)
        next[first + base + lane] = (at[-plane] + at[plane] + at[-side] + at[side] + at[-1] + at[1] + *at) * (1.0 / 7);
    }
  }
}

/* For the current device. A slab may have only one plane, or none. */
static int end_of_first_plane(targetSegmented_t t_array, int plane) {
  return targetPartLength(t_array) > 0 ? plane : 0;
}

static int start_of_last_plane(targetSegmented_t t_array, int plane) {
  const int start = (int)targetPartLength(t_array) - plane;
  return start > plane ? start : plane;
}

static void take_step(targetGroup_t devices, targetSegmented_t t_next, targetSegmented_t t_last, int plane) {
  targetBeginExchange(t_last);
  diffuse __targetLaunchAll__(devices)(t_next, t_last, plane, (int)targetPartLength(t_last) - plane);
  targetEndExchange(t_last);
  diffuse __targetLaunchAll__(devices)(t_next, t_last, 0, end_of_first_plane(t_last, plane));
  diffuse __targetLaunchAll__(devices)(t_next, t_last, start_of_last_plane(t_last, plane), targetPartLength(t_last));
}

/* A step keeps the shape of each of these two waves, and only scales it. */
static double exact_height(int width, int steps, int x) {
  const double across = 1 + 4 * cos(PI / (width + 1)), along = 2 * PI / width;
  return pow((across + 2) / 7, steps) + pow((across + 2 * cos(along)) / 7, steps) * sin(along * x + 1);
}

int main(int argc, char **argv) {
  const int width = argc > 1 ? whole_number("WIDTH", argv[1], 1, 1200) : 20;
  const int steps = argc > 2 ? whole_number("STEPS", argv[2], 0, 1000000000) : 25;
  const int side = width + 2, plane = side * side, sites = width * plane;
  double *heat = malloc(sizeof(double) * sites), *wave = calloc(side, sizeof(double));
  if (!heat || !wave) return perror("malloc"), 1;
  for (int i = 1; i <= width; i++) wave[i] = sin(PI * i / (width + 1));
  for (int x = 0; x < width; x++) {
    const double height = exact_height(width, 0, x);
    for (int i = 0; i < plane; i++) heat[x * plane + i] = height * wave[i / side] * wave[i % side];
  }

  const targetGroup_t devices = targetGroupCreate(0, NULL);
  targetSegmented_t t_heat[2];
  copyConstToTarget(&t_side, &side, sizeof side);
  for (int copy = 0; copy < 2; copy++) {
    /* Whole planes go to each device, with a halo of one plane, and periodic ends. */
    t_heat[copy] = targetSplitHalo(devices, sites, sizeof(double), plane, plane, 1);
    targetScatter(t_heat[copy], heat);
  }

  const double started = seconds();
  for (int step = 0; step < steps; step++) take_step(devices, t_heat[1 - step % 2], t_heat[step % 2], plane);
  targetBarrier(devices);
  const double elapsed = seconds() - started;

  const double total = targetDoubleReduce(t_heat[steps % 2], TARGETDP_SUM);
  targetGather(heat, t_heat[steps % 2]);
  uint64_t checksum = 0;
  int is_right = 1;
  for (int i = 0; i < sites; i++) checksum += fingerprint(i, heat[i]);
  for (int x = 0; x < width; x++) {
    const double height = exact_height(width, steps, x);
    for (int i = 0; i < plane; i++) is_right &= fabs(heat[x * plane + i] - height * wave[i / side] * wave[i % side]) < 1e-10;
  }
  printf("cube of %d x %d x %d sites on %d devices, %d steps in %.2f s\n", width, width, width, targetGroupSize(devices),
         steps, elapsed);
  printf("%.1f million site updates a second\n", 1e-6 * width * width * width * steps / elapsed);
  printf("checksum %016" PRIx64 ", total heat %.17g\n", checksum, total);
  puts(is_right ? "ok" : "wrong");

  for (int copy = 0; copy < 2; copy++) targetSegmentedFree(t_heat[copy]);
  targetGroupFree(devices);
  free(heat);
  free(wave);
  return !is_right;
}

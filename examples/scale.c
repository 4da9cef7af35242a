/* A first targetDP program: multiplies a field by a constant on the target, and checks the result.
 *
 *   targetdp-cc --run examples/scale.c
 */
#include "targetDP.h"

#define SITES 10007

/* The host sets this with copyConstToTarget, and kernels read it. */
__targetConst__ double t_factor;

__targetEntry__ void scale(double *field, int sites) {
  /* Threads share out the sites, in chunks of VVL. */
  __targetTLP__(int base, sites) {
    /* Each site of a chunk is a lane. Lanes past the last site do not run. */
    __targetILP__(int lane) field[base + lane] *= t_factor;
  }
}

int main(void) {
  static double field[SITES];
  const double factor = 2.5;
  for (int i = 0; i < SITES; i++) field[i] = i;

  /* The target has memory of its own. By habit, names that refer to it start with t_. */
  double *t_field;
  targetMalloc((void **)&t_field, sizeof field);
  copyToTarget(t_field, field, sizeof field);
  copyConstToTarget(&t_factor, &factor, sizeof factor);

  scale __targetLaunch__(SITES)(t_field, SITES);

  copyFromTarget(field, t_field, sizeof field); /* waits for the launch */
  targetFree(t_field);

  for (int i = 0; i < SITES; i++) {
    if (field[i] != factor * i) {
      printf("site %d holds %g, not %g\n", i, field[i], factor * i);
      return 1;
    }
  }
  printf("scaled %d sites by %g: ok\n", SITES, factor);
  return 0;
}

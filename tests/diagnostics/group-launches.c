#include "targetDP.h"

__targetEntry__ void fill(double *x, int n);
__targetEntry__ void listed(double *x, ...);
void plain(double *x);

void step(targetGroup_t group, targetSegmented_t x, void (*pointer)(double *, int)) {
  fill __targetLaunchAll__(group)(x);
//^ E0104 2 arguments
  plain __targetLaunchAll__(group)(x);
//^ E0207 not an entry
  pointer __targetLaunchAll__(group)(x, 1);
//^ E0207 must know the types
  listed __targetLaunchAll__(group)(x, 1);
//^ E0207 must know the types
  fill __targetLaunchAll__(group, 1)(x, 1);
//     ^ E0207 (group) (arguments)
}

__target__ void inside(targetGroup_t group, double *x) {
  fill __targetLaunchAll__(group)(x, 1);
//^ E0207 cannot stand in target code
}

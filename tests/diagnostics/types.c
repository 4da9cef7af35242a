#include "targetDP.h"

typedef struct { double density, speed[3]; } site_t;
struct hidden;
__target__ double twice(double x);

__targetEntry__ void kernel(site_t *sites, struct hidden *other, const double *input, double scale, int n) {
  __targetTLPNoStride__(int i, n) {
    sites[i].densty = 1;
//           ^ E0103 did you mean `density`?
    sites.density = 1;
//       ^ E0103 use `->`
    sites[i]->density = 1;
//          ^ E0103 use `.`
    other->size = 1;
//         ^ E0103 not declared here
    input[i] = 0;
//  ^ E0103 `const`
    sites[i].speed = 0;
//  ^ E0103 cannot be assigned to
    sites[scale].density = 0;
//        ^ E0103 must be an integer, not `double`
    scale[i] = 0;
//  ^ E0103 `double` cannot be subscripted
    sites[i].density = scale % 2;
//                     ^ E0103 `%` does not apply to `double` and `int`
    sites[i].density = input;
//                     ^ E0103 `const double *` cannot be converted to `double`
    sites[i].density = scale(i);
//                     ^ E0103 cannot be called
    if (sites[i]) continue;
//      ^ E0103 a condition cannot have the type `site_t`
    sites[i].density = twice(1, 2);
//                     ^ E0104 `twice` takes 1 argument, but gets 2
    sites[i].density = targetIndex3D(1, 2, 3);
//                     ^ E0104 takes 4 arguments, but gets 3
    targetAtomicAdd(sites, 1);
//                  ^ E0103 a pointer to a number
    int k = 0, k = 1;
//             ^ E0103 declared twice
  }
}

/* A private copy of a struct is as unset as its original. */
#include "../parts/common.h"

typedef struct { double x, y; } pair;

__targetEntry__ void use(pair *p) {
  __targetTLPNoStride__(int i, N) {
    p[i].x = 1;
    const pair own = p[i];
    p[i].x = own.x +
             own.y; // fault: E0607 the private `own`
  }
}

int main(void) {
  pair *t_p;
  targetMalloc((void **)&t_p, N * sizeof *t_p);
  use __targetLaunch__(N)(t_p);
  targetFree(t_p);
}

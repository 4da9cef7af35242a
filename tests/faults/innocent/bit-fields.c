/* A store to a bit-field reads the bytes around it, on either side, and they need not be set. */
#include "../parts/common.h"

// innocent: ok
typedef struct { unsigned kind : 3, wide : 25; double mass; } particle;

__target__ int mark(particle *p) { return p->wide = 7; }

__targetEntry__ void start(particle *p, particle *q) {
  __targetTLPNoStride__(int i, N) {
    p[i].kind = 1;
    if (mark(q + i) != 7) q[i].kind = 0;
  }
}

int main(void) {
  particle *t_p, *t_q, *u;
  targetMalloc((void **)&t_p, N * sizeof *t_p);
  targetMalloc((void **)&t_q, N * sizeof *t_q);
  targetMallocUnified((void **)&u, sizeof *u);
  u->kind = 2;
  start __targetLaunch__(N)(t_p, t_q);
  targetSynchronize();
  if (u->kind == 2) puts("ok");
  targetFree(t_p), targetFree(t_q), targetFree(u);
}

/* Kernels whose time is that of the launch. Through the macros, `empty` is an empty `omp parallel for`. */
#include "kernels.h"
#include "targetDP.h"

static int sites;

__targetEntry__ void negate(double *field, int sites) {
  int base;
  __targetTLP__(base, sites) {
    int v;
    __targetILP__(v) field[base + v] = -field[base + v];
  }
}

__targetEntry__ void nothing(int sites) {
  int base;
  __targetTLP__(base, sites) {}
}

static void step_small(void *out, const void *in) {
  (void)in;
  negate __targetLaunch__(sites)(out, sites);
}

static void step_empty(void *out, const void *in) {
  (void)out, (void)in;
  nothing __targetLaunch__(sites)(sites);
}

const kernel_t kernels[] = {{"small", step_small, 8, 0, 1}, {"empty", step_empty, 8, 0, 1}, {0}};

void kernels_init(int edge) { sites = edge * edge * edge; }

/* The kernel whose launches are timed. STEP names this build of it. */
#include "targetDP.h"

static __targetEntry__ void triad(double *out, const double *in, int sites) {
  __targetTLP__(int base, sites) __targetILP__(int v) out[base + v] = in[base + v] + 3 * in[sites + base + v];
}

void STEP(double *out, const double *in, int sites) {
  triad __targetLaunch__(sites)(out, in, sites);
}

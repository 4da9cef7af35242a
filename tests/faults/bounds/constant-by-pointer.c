/* A helper reads past a constant, where the next one might lie. */
#include "../parts/common.h"

__targetConst__ double t_before[4] = {1}, t_weights[4] = {1}, t_after[4] = {1}; // note: declared here

__target__ double at(const double *p, int i) { return p[i]; } // fault: E0604 past the end of the constant `t_weights`

__targetEntry__ void fill(double *x) { __targetTLPNoStride__(int i, N) x[i] = t_before[0] + t_after[0] + at(t_weights, 4); }

int main(void) {
  double *t_x;
  targetCalloc((void **)&t_x, N * sizeof *t_x);
  fill __targetLaunch__(N)(t_x);
  targetFree(t_x);
}

/* A helper reads past its caller's array. */
#include "../parts/common.h"

__target__ double at(const double *p, int i) { return p[i]; } // fault: E0604 past the end of the private `terms`

__targetEntry__ void fill(double *x) {
  __targetTLPNoStride__(int i, N) {
    double terms[3] = {1, 2, 3}; // note: with 24 bytes
    x[i] = at(terms, i);
  }
}

int main(void) {
  double *t_x;
  targetCalloc((void **)&t_x, N * sizeof *t_x);
  fill __targetLaunch__(N)(t_x);
  targetFree(t_x);
}

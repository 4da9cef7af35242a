/* Sites store different constants. */
#include "../parts/common.h"

__targetEntry__ void vote(double *result) {
  __targetTLPNoStride__(int i, 2) {
    if (i == 0) *result = 1; // note: the other access
    if (i == 1) *result = 2; // fault: E0608 between chunks
  }
}

int main(void) {
  double *t_x;
  targetCalloc((void **)&t_x, N * sizeof *t_x);
  vote __targetLaunch__(N)(t_x);
  targetFree(t_x);
}

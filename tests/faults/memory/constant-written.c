/* A pointer hides that the array is a constant. */
#include "../parts/common.h"

__targetConst__ double t_table[N] = {1}; // note: declared here

__targetEntry__ void clear(double *x) {
  __targetTLPNoStride__(int i, N) x[i] = 0; // fault: E0610 `t_table`
}

int main(void) {
  clear __targetLaunch__(N)(t_table);
}

/* Neighbouring bytes are no race, but one byte is. */
#include "../parts/common.h"

__targetEntry__ void mark(char *flags) {
  __targetTLPNoStride__(int i, N) flags[i == 60 ? 7 : i] = (char)i; // fault: E0608 at site 7,
}

int main(void) {
  double *t_x;
  targetCalloc((void **)&t_x, N * sizeof *t_x);
  mark __targetLaunch__(N)((char *)t_x);
  targetFree(t_x);
}

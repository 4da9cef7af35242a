/* A `present` clause names data that is not there. */
// only: cuda
#include "../parts/lowered.h"

int main(void) {
  int a[4] = {0};
  tdp_begin(CONSTRUCT(0, SECTION(TDP_PRESENT, a, 0, 4))); // stops: `a` (16 bytes
  return 0;
}

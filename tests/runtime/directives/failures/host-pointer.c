/* A region uses a pointer that no clause has given an extent. */
// only: cuda
#include "../parts/lowered.h"

int main(void) {
  int a[4] = {0}, *p = a;
  tdp_begin(CONSTRUCT(TDP_COMPUTE, POINTER(TDP_PRESENT, p))); // stops: `p` points to data that is not on the device
  return 0;
}

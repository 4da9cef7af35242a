/* A section reaches past what was mapped. */
// only: cuda
#include "../parts/lowered.h"

int main(void) {
  int a[8] = {0};
  acc_copyin(a, 16);
  tdp_begin(CONSTRUCT(0, SECTION(COPY, a, 2, 6))); // stops: offset 8, but 16 bytes from offset 0 were mapped at
  return 0;
}

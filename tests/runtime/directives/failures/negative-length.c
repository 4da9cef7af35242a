/* A section has its bounds the wrong way round. */
#include "../parts/lowered.h"

int main(void) {
  int a[4] = {0};
  tdp_enter_data(CONSTRUCT(0, SECTION(TDP_IN, a, 3, -2))); // stops: negative length
  return 0;
}

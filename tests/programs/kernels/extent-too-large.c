/* An extent that the index cannot count to stops the program. */
#include "targetDP.h"

__targetEntry__ void fill(char *out, long n) {
  __targetTLP__(short i, n) out[i] = 1; // stops: 40000
}

int main(void) {
  char *out;
  targetMalloc((void **)&out, 40000);
  fill __targetLaunch__(40000)(out, 40000);
  targetSynchronize();
  return 0;
}

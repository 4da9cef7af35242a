/* A failed assertion in a kernel names its line. */
#include <assert.h>

#include "targetDP.h"

__targetEntry__ void kernel(int n) {
  __targetTLP__(int base, n) __targetILP__(int v) assert(base + v != 5); // stops: base + v != 5
}

int main(void) {
  kernel __targetLaunch__(9)(9);
  targetSynchronize();
  return 0;
}

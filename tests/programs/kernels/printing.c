// prints: before: once
// prints: site 4: 0.50 x text 1099511627776 %
// prints: after: once
/* Target code prints as C does, and statements outside a TLP print once. */
#include <assert.h>

#include "../check.h"

__targetEntry__ void report(float half, int n) {
  printf("before: %s\n", "once");
  __targetTLP__(int base, n) __targetILP__(int v) {
    assert(base + v < n && "lanes past the extent do not run");
    if (base + v == 4) printf("site %d: %.2f %c %s %ld %%\n", base + v, half, 'x', "text", 1L << 40);
  }
  printf("after: once\n");
}

int main(void) {
  report __targetLaunch__(1000)(0.5, 5);
  targetSynchronize();
  return PASS();
}

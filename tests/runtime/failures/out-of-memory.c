/* No machine has this much memory. */
#include "targetDP.h"

int main(void) {
  void *target;
  targetMalloc(&target, (size_t)1 << 60); // stops: memory
  return 0;
}

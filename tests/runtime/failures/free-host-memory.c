/* Host memory is given to targetFree. */
#include "targetDP.h"

int main(void) {
  targetFree(malloc(8)); // stops: targetMalloc
  return 0;
}

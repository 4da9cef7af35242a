/* The pointer is passed, and not its address. */
#include "targetDP.h"

int main(void) {
  void **target = NULL;
  targetMalloc(target, 8); // stops: NULL
  return 0;
}

/* An int size that went negative. */
#include "targetDP.h"

int main(void) {
  void *target;
  int sites = -5;
  targetCalloc(&target, sites * sizeof(double)); // stops: negative
  return 0;
}

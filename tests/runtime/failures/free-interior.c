/* A pointer that has moved is freed. */
#include "targetDP.h"

int main(void) {
  double *target;
  targetCalloc((void **)&target, 8 * sizeof(double));
  targetFree(target + 1); // stops: inside
  return 0;
}

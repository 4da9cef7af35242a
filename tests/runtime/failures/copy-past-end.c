/* A copy is one byte too long. */
#include "targetDP.h"

int main(void) {
  double host[16] = {0};
  double *target;
  targetCalloc((void **)&target, 8 * sizeof(double));
  copyToTarget(target + 1, host, 7 * sizeof(double) + 1); // stops: past
  return 0;
}

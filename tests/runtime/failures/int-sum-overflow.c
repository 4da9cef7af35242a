/* The sum does not fit its type. */
#include "targetDP.h"

int main(void) {
  int host[2] = {2000000000, 2000000000}, *target;
  targetMalloc((void **)&target, sizeof host);
  copyToTarget(target, host, sizeof host);
  targetIntSum(target, 2); // stops: overflows
  return 0;
}

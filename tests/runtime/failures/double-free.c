/* Memory is freed twice. */
#include "targetDP.h"

int main(void) {
  double *target;
  targetCalloc((void **)&target, 8 * sizeof(double));
  targetFree(target);
  targetFree(target); // stops: freed
  return 0;
}

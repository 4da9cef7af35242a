/* The form with two arguments gives no halo width. */
#include "targetDP.h"

int main(void) {
  double host[16] = {0};
  double *target;
  targetCalloc((void **)&target, 8 * sizeof(double));
  targetInit3D(8, 1);
  copyToTarget3DHalo(target, host, (int[]){2, 2, 2}, 1); // stops: targetInit3D
  return 0;
}

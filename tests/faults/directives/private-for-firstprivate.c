/* A private array does not have the host's values. */
#include "../parts/common.h"

int main(void) {
  double a[N], weights[3] = {1, 2, 3};
#pragma acc parallel loop private(weights) copyout(a)
  for (int i = 0; i < N; i++) a[i] = weights[1]; // fault: E0607 the private `weights`
}

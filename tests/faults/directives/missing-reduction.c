/* A sum has no `reduction` clause. */
#include "../parts/common.h"

// builds: W0501
int main(void) {
  double sum = 0;
#pragma acc parallel loop copy(sum)
  for (int i = 0; i < N; i++) sum += i; // fault: E0608 the device's copy of `sum`
}

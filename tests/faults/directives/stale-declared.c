/* A routine reads a declared variable that the host has changed. */
#include "../parts/common.h"

double factor = 2;
#pragma acc declare copyin(factor)

#pragma acc routine seq
double scaled(double x) {
  return factor * x; // fault: W0601 `factor`
}

int main(void) {
  double a[N] = {0};
#pragma acc update device(factor)
  factor = 3; // note: the host changed it
#pragma acc parallel loop copy(a)
  for (int i = 0; i < N; i++) a[i] = scaled(i);
}

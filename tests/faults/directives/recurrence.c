/* A promise is provably false. */
#include "../parts/common.h"

// builds: W0501
int main(void) {
  double a[N] = {0};
#pragma omp target teams distribute parallel for map(a)
  for (int i = 1; i < N; i++) a[i] = a[i - 1] + 1; // fault: E0608 between iterations
}

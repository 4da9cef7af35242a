/* Each iteration needs the scalar that the one before it left. */
#include "../parts/common.h"

// builds: W0501
int main(void) {
  double a[N], value = 0;
#pragma omp target teams distribute parallel for map(from : a)
  for (int i = 0; i < N; i++) a[i] = value = 2 * value + 1; // fault: E0608 `value`
}

/* The host reads the result of a `nowait` region too soon. */
#include "../parts/common.h"

int main(void) {
  static double a[N];
#pragma omp target teams distribute parallel for map(from : a) nowait
  for (int i = 0; i < N; i++) a[i] = i;
  sink = a[1]; // fault: E0609 taskwait
#pragma omp taskwait
}

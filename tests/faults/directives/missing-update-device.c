/* The host writes inside a data region. */
#include "../parts/common.h"

int main(void) {
  static double a[N] = {0}, b[N] = {0};
#pragma omp target data map(to: a) map(from: b)
  {
    a[2] = 1; // note: the host changed it
#pragma omp target teams distribute parallel for
    for (int i = 0; i < N; i++) b[i] = a[i]; // fault: W0601 iteration 2
  }
}

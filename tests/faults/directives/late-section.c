/* A section starts after the first element that is read. */
#include "../parts/common.h"

int main(void) {
  double a[N] = {0}, b[N] = {0};
#pragma omp target teams distribute parallel for map(to: a[1:N - 1]) map(from: b[1:N - 1])
  for (int i = 1; i < N; i++) b[i] = a[i - 1]; // fault: E0604 before the start
}

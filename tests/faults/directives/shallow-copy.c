/* A struct is mapped without its pointer's data. */
#include "../parts/common.h"

int main(void) {
  struct { double *values; } field = {calloc(N, sizeof(double))}; // note: by `calloc`
#pragma omp target map(field)
  for (int i = 0; i < N; i++) field.values[i * i % N] = i; // fault: E0601 a region of `main`
}

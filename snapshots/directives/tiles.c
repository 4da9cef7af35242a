/* A matrix product, whose factors are read in tiles. */
#include <stdio.h>

static void multiply(int n, float *restrict c, const float *restrict a, const float *restrict b) {
#pragma acc kernels
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      float sum = 0;
      for (int k = 0; k < n; k++) sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
}

int main(void) {
  static float a[40 * 40], c[40 * 40];
  for (int at = 0; at < 40 * 40; at++) a[at] = at % 40;
  multiply(40, c, a, a);
  puts(c[40 * 40 - 1] == 780 * 39 ? "ok" : "wrong");
  return 0;
}

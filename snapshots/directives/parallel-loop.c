/* A loop that is promised to be parallel. */
#include <stdio.h>

static void add_scaled(float *y, const float *x, float factor, int n) {
#pragma acc parallel loop copy(y[0:n]) copyin(x[0:n])
  for (int i = 0; i < n; i++) y[i] += factor * x[i];
}

int main(void) {
  float x[3] = {1, 2, 3}, y[3] = {1, 1, 1};
  add_scaled(y, x, 2, 3);
  puts(y[2] == 7 ? "ok" : "wrong");
  return 0;
}

/* A reduction into a scalar. */
#include <stdio.h>

int main(void) {
  double x[4] = {1, 2, 3, 4}, sum = 10;
#pragma acc parallel loop reduction(+: sum)
  for (int i = 0; i < 4; i++) sum += x[i] * x[i];
  puts(sum == 40 ? "ok" : "wrong");
  return 0;
}

/* A loop with a reduction still has a site for each iteration. */
#include "../parts/common.h"

int main(void) {
  double a[N] = {0}, b[N] = {0};
  double product = 1;
  int place[N] = {0};
#pragma acc parallel loop reduction(*:product) copy(b)
  for (int i = 0; i < N; i++) {
    b[place[i]] = i; // fault: E0608 iteration 1
    product *= a[i];
  }
  sink = product;
}

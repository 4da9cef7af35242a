/* The host reads a sum that is still being made. */
#include "../parts/common.h"

int main(void) {
  double sum = 0;
#pragma acc parallel loop reduction(+ : sum) async(1) // note: may still be copying
  for (int i = 0; i < N; i++) sum += i;
  sink = sum; // fault: E0609 `sum`
}

/* The host reads the result of an async region. */
#include "../parts/common.h"

int main(void) {
  static double a[N] = {0};
#pragma acc parallel loop async copyout(a) // note: may still be copying
  for (int i = 0; i < N; i++) a[i] = i;
  sink = a[1]; // fault: E0609 before a wait
}

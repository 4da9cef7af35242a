/* A region sets only half of what is copied out. */
#include "../parts/common.h"

int main(void) {
  static double a[N] = {0};
#pragma acc region copyout(a[0:N - 1]) // note: copied them
  for (int i = 0; i < N / 2; i++) a[i] = i;
  sink = a[N - 1]; // fault: E0607 came from the target
}

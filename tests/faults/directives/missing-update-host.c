/* The host reads inside a data region. */
#include "../parts/common.h"

int main(void) {
  static double a[N] = {0};
#pragma acc data copy(a)
  {
#pragma acc parallel loop
    for (int i = 0; i < N; i++) a[i] = i; // note: a kernel changed it
    sink = a[1]; // fault: W0601 `update` the host
  }
}

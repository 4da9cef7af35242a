/* A section lacks its last element. */
#include "../parts/common.h"

int main(void) {
  double a[N] = {0};
#pragma acc parallel loop copy(a[0:N - 1]) // note: its 792 bytes
  for (int i = 0; i < N; i++) a[i] = i; // fault: E0604 `a[0:N - 1]`
}

/* A clause is wrong about a pointer. */
#include "../parts/common.h"

int main(void) {
  double *a = calloc(N, sizeof *a);
#pragma acc parallel loop deviceptr(a)
  for (int i = 0; i < N; i++) a[i] = i; // fault: E0601 iteration 0
}

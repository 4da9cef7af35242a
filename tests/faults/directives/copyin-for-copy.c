/* A result never comes back. */
#include "../parts/common.h"

int main(void) {
  double *a = calloc(N, sizeof *a);
#pragma acc parallel loop copyin(a[0:N]) // note: the last copy
  for (int i = 0; i < N; i++) a[i] = i; // note: a kernel changed it
  sink = a[0];
  sink = a[1]; // fault: W0601 never copied back
}

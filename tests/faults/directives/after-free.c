/* Device memory is used after `acc_free`. */
#include "../parts/common.h"

#include <openacc.h>

int main(void) {
  double *a = acc_malloc(N * sizeof *a);
  acc_free(a); // note: freed here
#pragma acc parallel loop deviceptr(a)
  for (int i = 0; i < N; i++) a[i] = i; // fault: E0605 use after free
}

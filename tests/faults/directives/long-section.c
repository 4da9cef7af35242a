/* A section is longer than the host's allocation. */
#include "../parts/common.h"

int main(void) {
  double *a = calloc(N, sizeof *a); // note: its 800 bytes
#pragma acc enter data copyin(a[0:N + 1]) // fault: E0604 host memory
}

/* A fill returns before it ends. */
#include "../parts/common.h"

int main(void) {
  double *x;
  targetMallocUnified((void **)&x, N * sizeof *x);
  targetZero(x, N); // note: may still be writing
  sink = x[0]; // fault: E0609 before targetSynchronize
  targetFree(x);
}

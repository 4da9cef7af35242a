/* Host memory goes to `targetFree`. */
#include "../parts/common.h"

int main(void) {
  double *x = malloc(N * sizeof *x); // note: by `malloc`
  targetFree(x); // fault: E0606 host memory
}

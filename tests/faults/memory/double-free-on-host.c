/* Host memory is freed twice, while the checker holds it back. */
#include "../parts/common.h"

int main(void) {
  double *volatile x = malloc(8);
  free(x); // note: freed here
  free(x); // fault: E0606 already freed
}

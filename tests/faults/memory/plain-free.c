/* Target memory goes to `free`. */
#include "../parts/common.h"

int main(void) {
  double *t_x;
  targetCalloc((void **)&t_x, N * sizeof *t_x);
  free(t_x); // fault: E0606 `free` is given target memory
}

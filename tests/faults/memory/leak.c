/* Each step allocates anew. */
#include "../parts/common.h"

int main(void) {
  double *t_x;
  for (int step = 0; step < 3; step++) targetMalloc((void **)&t_x, 80); // fault: W0602 160 bytes in 2 allocations
  targetFree(t_x);
}

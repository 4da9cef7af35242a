/* The pointer's address is given for the pointer. */
#include "../parts/common.h"

int main(void) {
  double *t_x;
  targetCalloc((void **)&t_x, N * sizeof *t_x);
  double x[1] = {1};
  copyToTarget(&t_x, x, sizeof x); // fault: E0603 where it takes target memory
}

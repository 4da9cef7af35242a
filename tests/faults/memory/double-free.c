/* A second pointer is freed too. */
#include "../parts/common.h"

int main(void) {
  double *t_x;
  targetCalloc((void **)&t_x, N * sizeof *t_x); // note: allocated here
  double *alias = t_x;
  targetFree(t_x); // note: freed here
  targetFree(alias); // fault: E0606 double free
}

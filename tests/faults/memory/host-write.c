/* The host initialises target memory itself. */
#include "../parts/common.h"

int main(void) {
  double *t_x;
  targetCalloc((void **)&t_x, N * sizeof *t_x); // note: allocated here
  for (int i = 0; i < N; i++) t_x[i] = i; // fault: E0602 a write of 8 bytes
  targetFree(t_x);
}

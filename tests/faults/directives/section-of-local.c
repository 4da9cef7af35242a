/* A section is longer than its array, which is on the stack. */
#include "../parts/common.h"

int main(void) {
  double m[4][4] = {{0}};
#pragma acc parallel loop copy(m[0:4][0:8]) // fault: E0604 past the end of host memory
  for (int i = 0; i < 4; i++) m[i][0] = 1;
}

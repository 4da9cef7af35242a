/* The inner one of two collapsed loops is not parallel. */
#include "../parts/common.h"

// builds: W0501
int main(void) {
  double m[4][4] = {{0}};
#pragma acc parallel loop collapse(2) copy(m)
  for (int i = 0; i < 4; i++)
    for (int j = 1; j < 4; j++) m[i][j] = m[i][j - 1] + 1; // fault: E0608 between iterations
}

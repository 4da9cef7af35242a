/* A row behind a pointer is overrun. */
#include "../parts/common.h"

int main(void) {
  double first[4] = {0}, second[4] = {0}, *rows[2] = {first, second};
#pragma acc parallel loop copy(rows[0:2][0:3])
  for (int i = 0; i < 2; i++) rows[i][3] = i; // fault: E0604 past the end
}

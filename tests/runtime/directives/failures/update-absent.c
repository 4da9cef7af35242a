/* A routine updates data that is not there. */
// only: cuda
#include "../parts/lowered.h"

int main(void) {
  int a[4] = {0};
  acc_update_self(a, sizeof a); // stops: acc_update_self: the data (16 bytes
  return 0;
}

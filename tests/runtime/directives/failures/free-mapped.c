/* The device's copy of mapped data is freed as if the program had allocated it. */
#include "../parts/lowered.h"

int main(void) {
  int a[4] = {0};
  acc_free(acc_copyin(a, sizeof a)); // stops: acc_free
  return 0;
}

/* Data that is present is given other device memory. */
// only: cuda
#include "../parts/lowered.h"

int main(void) {
  int a[4] = {0};
  acc_create(a, sizeof a);
  acc_map_data(a, acc_malloc(sizeof a), sizeof a); // stops: already present
  return 0;
}

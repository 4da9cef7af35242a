/* A scatter lacks its atomic. */
#include "../parts/common.h"

int main(void) {
  int bins[7] = {0}, values[N];
  for (int i = 0; i < N; i++) values[i] = i % 7;
#pragma acc parallel loop copyin(values) copy(bins)
  for (int i = 0; i < N; i++) bins[values[i]]++; // fault: E0608 iteration 7
}

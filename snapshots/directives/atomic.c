/* An update that hardware has, and a capture of one that it lacks. */
#include <stdio.h>

int main(void) {
  int counts[2] = {0}, product = 1, before[5];
#pragma acc parallel loop copy(product)
  for (int i = 0; i < 5; i++) {
#pragma acc atomic
    counts[i % 2]++;
#pragma acc atomic capture
    { before[i] = product; product *= 2; }
  }
  puts(counts[0] == 3 && product == 32 && before[0] < 32 ? "ok" : "wrong");
  return 0;
}

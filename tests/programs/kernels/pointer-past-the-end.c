/* A pointer just past a private array follows the chunk's copy, even if another array starts there. */
#include "../check.h"
#include "targetDP.h"
#define N 4099

__targetEntry__ void from_the_end(int *out, int choice) {
  int first[4] = {1, 2, 3, 4}, second[4] = {5, 6, 7, 8};
  int *end = first + 4, *chosen_end = choice ? second + 4 : first + 4;
  __targetTLPNoStride__(int i, N) {
    end[-4] += 10, chosen_end[-1] += 100;
    out[i] = first[0] + (end - first) + first[3] + 2 * second[3];
  }
}

int main(void) {
  int *out;
  targetCallocUnified((void **)&out, N * sizeof *out);
  for (int choice = 0; choice <= 1; choice++) {
    from_the_end __targetLaunch__(N)(out, choice);
    targetSynchronize();
    for (int i = 0; i < N; i++) CHECK(out[i] == (choice ? 235 : 135));
  }
  return PASS();
}

/* One site in each chunk, and the jumps that end a chunk. */
#include "targetDP.h"

__targetEntry__ void classify(int *kind, size_t n) {
  __targetTLPNoStride__(size_t i, n) {
    if (i % 3 == 0) continue;
    kind[i] = 1;
    if (i % 3 == 1) return;
    kind[i] = 10;
  }
}

int main(void) {
  int *t_kind;
  targetCalloc((void **)&t_kind, 9 * sizeof(int));
  classify __targetLaunchNoStride__(9)(t_kind, 9);
  puts(targetIntSum(t_kind, 9) == 33 ? "ok" : "wrong");
  return 0;
}

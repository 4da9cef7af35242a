/* Each way in which a chunk gets one of the entry's variables. */
#include "targetDP.h"

__targetEntry__ void privates(int *out, int by_value) {
  int unset, only_read[2] = {1, 2}, written[2] = {3, 4}, *pointer = written;
  __targetTLPNoStride__(int i, 2) {
    unset = by_value + only_read[i];
    pointer[i] += unset;
    out[i] = written[0] + written[1];
  }
}

int main(void) {
  int *t_out;
  targetMalloc((void **)&t_out, 2 * sizeof(int));
  privates __targetLaunch__(2)(t_out, 10);
  puts(targetIntSum(t_out, 2) == 18 + 19 ? "ok" : "wrong");
  return 0;
}

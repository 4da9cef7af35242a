// devices: 2
#include "targetDP.h"

__targetEntry__ void shift(int *to, const int *from, int length) {
  __targetTLPNoStride__(int i, length) to[i] = from[i - 1]; // fault: E0607 never set
}

int main(void) {
  const int host[8] = {0};
  const targetGroup_t group = targetGroupCreate(0, NULL);
  const targetSegmented_t x = targetSplitHalo(group, 8, sizeof(int), 1, 1, 1), y = targetSplit(group, 8, sizeof(int));
  targetScatter(y, host);
  shift __targetLaunchAll__(group)(y, x, targetPartLength(x));
}

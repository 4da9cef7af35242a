// devices: 2
#include "targetDP.h"

__targetEntry__ void copy(int *to, const int *from, int length) {
  __targetTLPNoStride__(int i, length) to[i] = from[i]; // fault: E0611 device 1 uses the memory of device 0
}

int main(void) {
  const int host[8] = {0};
  const targetGroup_t group = targetGroupCreate(0, NULL);
  const targetSegmented_t x = targetSplit(group, 8, sizeof(int)); // note: by `targetSplit`
  const targetSegmented_t y = targetSplit(group, 8, sizeof(int));
  targetScatter(x, host);
  const int *first_part = targetPart(x);
  targetSetDevice(1);
  copy __targetLaunch__(4)(targetPart(y), first_part, 4); // note: launched here
}

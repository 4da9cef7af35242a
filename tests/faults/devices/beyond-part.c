// devices: 3
#include "targetDP.h"

__targetEntry__ void fill(int *part, int length, int offset) {
  __targetTLPNoStride__(int i, length) part[offset + i] = i; // fault: E0604 past the end
}

int main(void) {
  const targetGroup_t group = targetGroupCreate(0, NULL);
  const targetSegmented_t x = targetSplit(group, 9, sizeof(int));
  fill __targetLaunchAll__(group)(x, targetPartLength(x), targetPartOffset(x)); // note: launched here
}

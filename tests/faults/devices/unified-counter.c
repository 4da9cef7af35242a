// devices: 2
#include "targetDP.h"

__targetEntry__ void count(int *total) {
  __targetTLPNoStride__(int i, 4) targetAtomicAdd(total, i); // fault: E0612 race between devices
}

int main(void) {
  int *total;
  targetCallocUnified((void **)&total, sizeof *total);
  count __targetLaunchAll__(targetGroupCreate(0, NULL))(total);
}

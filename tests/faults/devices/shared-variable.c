// devices: 2
#include "targetDP.h"

__target__ int t_flag;

__targetEntry__ void pass_on(int *seen, int rank) {
  if (rank == 0) t_flag = 1; // note: written here
  *seen = t_flag; // fault: E0611 device 1 needs what device 0 wrote
}

int main(void) {
  const targetGroup_t group = targetGroupCreate(0, NULL);
  const targetSegmented_t seen = targetClone(group, 1, sizeof(int));
  pass_on __targetLaunchAll__(group)(seen, targetPartRank(seen));
}

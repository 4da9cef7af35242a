// devices: 2
#include "targetDP.h"

__target__ int t_value;

__targetEntry__ void fetch(int *seen) {
  *seen = t_value; // fault: E0611 set it with `copyConstToTarget`
}

int main(void) {
  const int three = 3;
  const targetGroup_t group = targetGroupCreate(0, NULL);
  copyToTarget(&t_value, &three, sizeof three);
  fetch __targetLaunchAll__(group)(targetClone(group, 1, sizeof(int)));
}

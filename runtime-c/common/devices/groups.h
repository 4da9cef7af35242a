/* Groups of devices. */
#ifndef TDP_DEVICES_GROUPS_H
#define TDP_DEVICES_GROUPS_H

#include "current.h"

typedef struct {
  int size;
  int devices[TDP_MOST_DEVICES]; /* by rank */
} tdp_group;

const tdp_group *tdp_group_of(const tdp_call *call, targetGroup_t handle);

void tdp_require_rank(const tdp_call *call, const tdp_group *group, int rank);
void tdp_wait_for_group(const tdp_call *call, const tdp_group *group);

#endif

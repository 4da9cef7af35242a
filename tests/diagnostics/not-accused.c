// only: x86_64
// flags: -DVVL=4 -Wall -Wextra -Werror
/* Correct programs that look like faulty ones. */
#include "targetDP.h"

__targetConst__ struct { double *data; } t_view;
static void fill(double *x) { x[0] = 0; }

__targetEntry__ void sets_again_after_the_tlp(double *x, int n) {
  int k, base;
  double scratch[2];
  __targetTLP__(base, n) for (k = 0; k < 2; k++) x[base] += scratch[k] = k;
  for (k = 0; k < 2; k++) scratch[k] = x[k];
  base = 0;
  x[base] = scratch[1];
}

__targetEntry__ void reuses_scratch_in_each_tlp(double *x, int n) {
  int base, v;
  double scratch[VVL];
  for (int round = 0; round < 2; round++) {
    __targetTLP__(base, n) {
      __targetILP__(v) scratch[v] = x[base + v];
      __targetILP__(v) x[base + v] = 2 * scratch[v];
    }
  }
}

__targetEntry__ void reads_another_member(double *x, int n) {
  struct { double written, kept; } state = {0, 1};
  __targetTLPNoStride__(int i, n) x[i] = state.written = state.kept + i;
  x[0] = state.kept + sizeof state.written;
}

__targetEntry__ void reads_on_the_other_branch(double *x, int n) {
  double value = 1;
  if (n > 1) {
    __targetTLPNoStride__(int i, n) x[i] = value = i;
  } else {
    x[0] = value;
  }
}

__targetEntry__ void jumps_within_bounds(double *x, int n) {
  __targetTLP__(int base, n) {
    __targetILP__(int v) {
      if (x[base + v] < 0) break;
      if (x[base + v] > 9) goto done;
    }
    switch (base) {
      case 0: break;
      default: continue;
    }
    do break;
    while (1);
  done:
    t_view.data[base] = 0;
  }
}

__targetEntry__ void reads_only_running_lanes(double *x, int n) {
  __targetTLP__(int base, n) {
    double scratch[VVL];
    __targetILP__(int v) scratch[v] = x[base + v];
    for (int k = 0; k < targetLanes(); k++) x[base] += scratch[k];
  }
}

__targetEntry__ void reads_the_first_lane_or_set_ones(double *x, int n) {
  __targetTLP__(int base, n) {
    double first[VVL], zeroed[VVL] = {0};
    __targetILP__(int v) first[v] = zeroed[v] = x[base + v];
    x[base] = first[0] + zeroed[VVL - 1];
  }
}

__attribute__((__target__("no-sse4"))) void has_the_attribute(double *x) { fill(x); }

void launches_through_a_local_name(double *x, int only_an_extent) {
  void (*fill)(double *, int) = reads_another_member;
  const int sites = 2 * only_an_extent;
  fill __targetLaunch__(sites)(x, 1);
}

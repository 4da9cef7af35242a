// with: parts/old/library.c
// flags: -I{folder}/parts/old -ltarget -ltargetDP_C
/* A macro library's header and source are still in the tree. Ours win. */
#define _GNU_SOURCE
#include "parts/old/targetDP.h"

#include "../check.h"

HOST static int tally(const int *sites, int count) { return count ? *sites + tally(sites + 1, count - 1) : 0; }

__targetEntry__ void visit(int *sites) {
  int base, v;
  __targetTLP__(base, 5) __targetILP__(v) sites[base + v] = 1;
}

int main(void) {
  int sites[16], *t_sites;
  targetCalloc((void **)&t_sites, sizeof sites);
  visit __targetLaunch__(5)(t_sites);
  copyFromTarget(sites, t_sites, sizeof sites);
  CHECK(tally(sites, 16) == 5 && DEFAULT_TPB == 128 && TARGET_HALO == 0 && TARGET_EDGE == 1 && !*strchrnul("a", 0));
  return PASS();
}

// flags: --tail=unmasked
/* All the lanes of the last chunk run, for a program that pads its arrays. */
#include "../check.h"
#include "targetDP.h"
#define N (7 * VVL + 1)

__target__ static void add_ten(int *chunk) { __targetILP__(int v) chunk[v] += 10; }

__targetEntry__ void visit(int *sites, int n) {
  __targetTLP__(int base, n) {
    __targetILP__(int v) sites[base + v] += targetLanes() == VVL;
    add_ten(sites + base);
  }
}

int main(void) {
  int *sites;
  targetCallocUnified((void **)&sites, 9 * VVL * sizeof *sites);
  visit __targetLaunch__(N)(sites, N);
  targetSynchronize();
  for (int i = 0; i < 9 * VVL; i++) CHECK(sites[i] == (i < 8 * VVL ? 11 : 0));
  return PASS();
}

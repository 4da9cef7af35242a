#include "rules.h"

#define STEP 3
static __targetConst__ int offset = 7;

__target__ static int bias(int value) {
  return 2 * value + offset + STEP;
}

__target__ int other_rule(int value) {
  return bias(value);
}

__target__ void count_site(int site) {
  tally[site] += site;
}

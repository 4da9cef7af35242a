/* A constant is given as the source. */
#include "../parts/common.h"

__targetConst__ double t_factor;

int main(void) {
  double factor = 2;
  copyConstToTarget(&factor, &t_factor, sizeof factor); // fault: E0603 swapped
}

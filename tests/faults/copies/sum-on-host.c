/* A reduction is given the host's array. */
#include "../parts/common.h"

int main(void) {
  static double x[N];
  sink = targetDoubleSum(x, N); // fault: E0603 static variable `x`
}

/* Data is entered and never left. */
#include "../parts/common.h"

int main(void) {
  static double a[N];
#pragma acc enter data copyin(a) // fault: W0602 copy of `a`
}

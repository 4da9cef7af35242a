/* The host reads what a routine is still copying. */
#include "../parts/common.h"

#include <openacc.h>

int main(void) {
  static double a[N];
  acc_copyin(a, sizeof a);
  acc_copyout_async(a, sizeof a, 1); // note: may still be copying
  sink = a[1]; // fault: E0609 before a wait
}

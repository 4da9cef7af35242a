/* The host waits for other queues. */
#include "../parts/common.h"

#include <openacc.h>

int main(void) {
  static double a[N];
#pragma acc parallel loop copyout(a) async(1)
  for (int i = 0; i < N; i++) a[i] = i;
#pragma acc wait(2)
  acc_wait(3);
  sink = a[1]; // fault: E0609 for that queue
}

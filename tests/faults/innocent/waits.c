/* Each result is read after a wait that covers it. */
#include "../parts/common.h"

#include <openacc.h>

// innocent: ok
static double a[N], total;

static void fill(int queue, double value) {
#pragma acc parallel loop copyout(a) async(queue)
  for (int i = 0; i < N; i++) a[i] = value;
}

int main(void) {
  double sum = 0;
  int next = 5;
  fill(acc_async_sync, 1), total += a[0];
  fill(acc_async_noval, 1), acc_wait(acc_get_default_async()), total += a[0];
  fill(1, 1);
#pragma acc wait(1) async(2)
#pragma acc wait(2) async(3)
#pragma acc wait(4, 3)
  total += a[0];
  for (int step = 0; step < 2; step++) {
#pragma acc parallel loop reduction(+ : sum) async(4)
    for (int i = 0; i < N; i++) sum += 1;
  }
#pragma acc update self(a) if_present wait(4)
  total += sum;
#pragma acc data copy(a) async(7)
  {
#pragma acc update self(a)
    total += a[0];
  }
#pragma acc wait
#pragma omp target map(a) nowait depend(out : a)
  a[0] = 1;
#pragma omp target depend(in : a)
  {}
  total += a[0];
#pragma omp target map(a) nowait
  a[0] = 1;
#pragma omp taskwait
  total += a[0];
  fill(8, 1), acc_wait_async(8, 9), acc_wait(9), total += a[0];
  fill(5, 1);
#pragma acc wait(next++)
  if (total + a[0] == 8 + 2 * N && next == 6) puts("ok");
}

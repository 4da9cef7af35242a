/* A region whose condition fails runs on the host, with the host's data, and still keeps its private variables. */
#include <omp.h>
#include <openacc.h>

#include "parts/checks.h"

enum { N = 70 };

/* The host's copy holds 1, and the device's holds 2. */
static int x[N];

static int seen_by(int is_offloaded) { return APART && is_offloaded ? 2 : 1; }

static void openacc(int is_offloaded) {
  int sum = 0, on_device = -1, scratch = 7, tests = 0;
#pragma acc parallel loop if(tests++ + is_offloaded) reduction(+: sum) private(scratch)
  for (int i = 0; i < N; i++) {
    scratch = x[i];
    sum += scratch;
  }
  CHECK(sum == N * seen_by(is_offloaded) && scratch == 7 && tests == 1);
#pragma acc serial self(!is_offloaded) copyout(on_device) firstprivate(scratch)
  on_device = acc_on_device(acc_device_not_host) + (scratch -= 7);
  CHECK(on_device == (APART && is_offloaded) && scratch == 7);
#pragma acc kernels self
  sum = x[0];
  CHECK(sum == 1);
}

static void pgi(int is_offloaded) {
  int y[N];
#pragma acc region if(is_offloaded) copyout(y)
  for (int i = 0; i < N; i++) y[i] = x[i];
  CHECK_EACH(i, N, y[i] == seen_by(is_offloaded));
}

static void openmp(int is_offloaded) {
  int y[N], is_initial = -1, threads = 0, kept = 4;
#pragma omp target teams distribute parallel for if(target: is_offloaded) map(from: y)
  for (int i = 0; i < N; i++) y[i] = x[i];
  CHECK_EACH(i, N, y[i] == seen_by(is_offloaded));
#pragma omp target if(is_offloaded) map(from: is_initial)
  is_initial = omp_is_initial_device() * kept++;
  CHECK(kept == 4 && (is_offloaded ? !APART || !is_initial : is_initial == 4));
#pragma omp target parallel if(parallel: is_offloaded) num_threads(4) map(tofrom: threads)
  if (omp_get_thread_num() == 0) threads = omp_get_num_threads();
  CHECK(is_offloaded ? threads >= 1 && threads <= 4 : threads == 1);
}

int main(void) {
  EACH(i, N) x[i] = 2;
#pragma acc enter data copyin(x)
  EACH(i, N) x[i] = 1;
  EACH(is_offloaded, 2) {
    openacc(is_offloaded);
    pgi(is_offloaded);
    openmp(is_offloaded);
  }
  return PASS();
}

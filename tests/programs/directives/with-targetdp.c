/* Directives and targetDP share memory, in both directions. This program is also built at each VVL. */
#include <omp.h>
#include <openacc.h>

#include "parts/checks.h"
#include "targetDP.h"

enum { N = 101 };

__targetHost__ __target__ double square(double x) { return x * x; }

__targetEntry__ void scale(double *x, double factor, int n) {
  __targetTLP__(int base, n) {
    __targetILP__(int lane) x[base + lane] *= factor;
  }
}

static void directives_on_target_memory(void) {
  double x[N], *t_x, sum = 0;
  targetMalloc((void **)&t_x, sizeof x);
#pragma acc parallel loop deviceptr(t_x)
  for (int i = 0; i < N; i++) t_x[i] = square(i);
  scale __targetLaunch__(N)(t_x, 2, N);
#pragma omp target teams distribute parallel for is_device_ptr(t_x) reduction(+: sum)
  for (int i = 0; i < N; i++) sum += ++t_x[i];
#pragma acc region deviceptr(t_x)
  for (int i = 0; i < N; i++) t_x[i] -= 1;
  copyFromTarget(x, t_x, sizeof x);
  CHECK_EACH(i, N, x[i] == 2 * i * i);
  CHECK(sum == (N - 1) * N * (2 * N - 1) / 3 + N);
  targetFree(t_x);
}

static void kernels_on_mapped_memory(void) {
  double x[N], absent[1], *p = x, *seen = NULL;
  EACH(i, N) x[i] = i;
#pragma acc data copy(x)
  {
#pragma acc host_data use_device(x)
    scale __targetLaunch__(N)(x, 2, N);
#pragma acc host_data use_device(p)
    CHECK(targetDoubleSum(p, N) == N * (N - 1));
#pragma acc host_data use_device(p) if(0)
    seen = p;
    CHECK(seen == x && p == x);
#pragma acc host_data use_device(absent) if_present
    seen = absent;
    CHECK(seen == absent);
  }
#pragma omp target data map(tofrom: p[0:N]) use_device_ptr(p)
  {
    scale __targetLaunch__(N)(p, 3, N);
  }
  CHECK_EACH(i, N, x[i] == 6 * i);
}

static void memory_from_the_libraries(void) {
  int device = omp_get_default_device();
  double x[N], *a = acc_malloc(sizeof x), *b = omp_target_alloc(sizeof x, device);
#pragma acc data deviceptr(a, b)
#pragma acc kernels
  for (int i = 0; i < N; i++) a[i] = i, b[i] = 1;
  scale __targetLaunch__(N)(b, 5, N);
#pragma omp target teams loop is_device_ptr(a, b) map(from: x) device(device)
  for (int i = 0; i < N; i++) x[i] = a[i] + b[i];
  CHECK_EACH(i, N, x[i] == i + 5);
  acc_free(a);
  omp_target_free(b, device);
}

int main(void) {
  directives_on_target_memory();
  kernels_on_mapped_memory();
  memory_from_the_libraries();
  return PASS();
}

/* Three dialects in one file share their data, and each `update` takes the dialect of what is around it. */
#include "parts/checks.h"

enum { N = 12 };
static int a[N];

static void set_on_device(int value) {
  memset(a, 0, APART * sizeof a);
#pragma omp target teams distribute parallel for
  for (int i = 0; i < N; i++) a[i] = value;
}

static void check_fetched(int first, int last, int value) {
  CHECK_EACH(i, N, a[i] == (!APART || (i >= first && i <= last) ? value : 0));
}

static void by_the_enclosing_construct(void) {
#pragma acc data create(a[0:N])
  {
    set_on_device(1);
#pragma acc update host(a[3:4])
    check_fetched(3, 6, 1);
#pragma acc data region local(a[0:N - 1])
    {
      set_on_device(2);
#pragma acc update host(a[3:4])
      check_fetched(3, 4, 2);
    }
  }
}

static void by_the_function_as_pgi(void) {
#pragma acc region
  for (int i = 0; i < N; i++) a[i] = 3;
#pragma acc update host(a[5:6])
}

static void by_the_function_as_openacc(void) {
#pragma acc kernels
  for (int i = 0; i < N; i++) a[i] = 4;
#pragma acc update host(a[5:6])
}

static void by_its_own_clause(void) {
#pragma acc update self(a[2:2])
}

int main(void) {
  by_the_enclosing_construct();
#pragma omp target enter data map(alloc: a)
  set_on_device(0);
  by_the_function_as_pgi();
  check_fetched(5, 6, 3);
  by_the_function_as_openacc();
  check_fetched(5, 10, 4);
  set_on_device(5);
  by_its_own_clause();
  check_fetched(2, 3, 5);
#pragma omp target exit data map(delete: a)
  return PASS();
}

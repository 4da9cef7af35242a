/* How a region keeps its scalars is the translator's affair. */
#include "../parts/common.h"

// innocent: ok
int main(void) {
  double b[N] = {0, 5, 5};
  int flag = 0, last, teams;
#pragma acc kernels
  for (int i = 0; i < N * N; i++) {
    last = i;
    if (b[i % N] > 3) flag = 1;
  }
  /* The host's copy comes back unset, and is not used before it is set. */
#pragma omp target data map(from : teams)
  {}
#pragma omp target data map(from : teams)
#pragma omp target defaultmap(tofrom : scalar)
  if (b[1] > 3) teams = 2;
  if (flag && last == N * N - 1 && teams == 2) puts("ok");
}

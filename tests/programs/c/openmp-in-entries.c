// only: cpu
/* An entry may hold its own OpenMP, and host code may call an entry directly. */
#include "../check.h"
#include "targetDP.h"
#define N 10007
#define TEAM 2

__targetEntry__ void sum(const int *values, long *result, int *team) {
  long total = 0;
#pragma omp parallel for reduction(+ : total) num_threads(TEAM)
  for (int i = 0; i < N; i++) total += values[i];
  *result = total;
#pragma omp parallel num_threads(TEAM)
  {
#pragma omp atomic
    ++*team;
  }
}

__targetEntry__ void count(int *values, int *counts) {
  __targetTLP__(int base, N) __targetILP__(int v) {
    int local = 0;
#pragma omp simd reduction(+ : local)
    for (int k = 0; k < 4; k++) local += k;
    values[base + v] = local;
#pragma omp atomic
    counts[0]++;
    if ((base + v) % 2)
      _Pragma("omp critical") counts[1] += 2;
  }
}

int main(void) {
  static int values[N];
  int counts[2] = {0, 0}, team = 0, host_team = 0;
  long total;
  count(values, counts);
  sum(values, &total, &team);
  CHECK(counts[0] == N && counts[1] == N - 1 && total == 6 * N && team == TEAM);
  /* Without -fopenmp, this is not live. */
#pragma omp parallel num_threads(TEAM)
  host_team++;
  CHECK(host_team == 1);
  return PASS();
}

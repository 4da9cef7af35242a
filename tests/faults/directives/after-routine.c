/* A statement goes on, on a later line, after a routine that is inlined. */
#include "../parts/common.h"

#pragma acc routine seq
static double at(const double *p, int i) {
  const int k = i % N;
  return p[k];
}

int main(void) {
  double a[N] = {0}, b[N];
#pragma acc parallel loop copyin(a) create(b)
  for (int i = 0; i < N; i++)
    a[i] = at(a, i) +
           b[i]; // fault: E0607 never set
}

/* A condition between loops reads unset memory. */
#include "../parts/common.h"

int main(void) {
  double a[N], b[N];
#pragma acc kernels create(a, b) // note: allocated here
  if (a[0] > 0) // fault: E0607 never set
    for (int i = 0; i < N; i++) b[i] = 1;
}

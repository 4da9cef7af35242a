/* An input is only created. */
#include "../parts/common.h"

int main(void) {
  double a[N] = {0}, b[N] = {0};
#pragma acc data create(a) copyout(b) // note: by `data`
#pragma acc kernels
  for (int i = 0; i < N; i++) b[i] = a[i]; // fault: E0607 copy of `a`
}

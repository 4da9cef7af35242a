/* The host uses the device's address. */
#include "../parts/common.h"

int main(void) {
  double *a = calloc(N, sizeof *a);
#pragma acc data copy(a[0:N])
#pragma acc host_data use_device(a)
  a[0] = 1; // fault: E0602 used on the host
}

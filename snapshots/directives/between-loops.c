/* A condition on the device's data, and a statement between two parallel loops. */
#include <stdio.h>

static void grow(int *restrict a, int *restrict b, int n) {
#pragma acc kernels copy(a[0:n]) create(b[0:n])
  while (a[0] < 100) {
    for (int i = 0; i < n; i++) b[i] = 2 * a[i];
    b[0] += b[n - 1];
    for (int i = 0; i < n; i++) a[i] = b[i];
  }
}

int main(void) {
  int a[4] = {1, 2, 3, 4}, b[4] = {0};
  grow(a, b, 4);
  puts(a[0] == 104 ? "ok" : "wrong");
  return 0;
}

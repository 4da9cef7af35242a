/* Bounds are inferred, and the loop is parallel unless its arrays overlap. */
#include <stdio.h>

static void differences(int *to, const int *from, int n) {
#pragma acc kernels
  for (int i = 1; i < n; i++) to[i] = from[i] - from[i - 1];
}

int main(void) {
  int a[4] = {1, 4, 9, 16}, b[4] = {0};
  differences(b, a, 4);
  differences(a, a, 4);
  puts(b[3] == 7 && a[3] == 10 ? "ok" : "wrong");
  return 0;
}

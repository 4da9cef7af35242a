/* Data directives of the three dialects, with no region. */
#include <stdio.h>

int main(void) {
  int n = 8;
  double a[8] = {0}, b[8] = {0}, *rows[2] = {a, b};
#pragma acc data copy(a[2:n - 2]) if(n > 0)
  {
    a[2] = 1;
#pragma acc update device(a[2:1])
  }
#pragma acc data region copyin(b[1:n - 1])
  b[0] = 2;
#pragma omp target enter data map(to: b)
#pragma omp target exit data map(delete: b)
#pragma acc enter data copyin(rows[0:2][0:n]) async(1)
#pragma acc exit data copyout(rows[0:2][0:n]) wait(1)
  puts(a[2] + b[0] == 3 ? "ok" : "wrong");
  return 0;
}

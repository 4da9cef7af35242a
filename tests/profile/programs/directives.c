/* Data directives move nothing on the CPU, where the device's memory is the host's. */
#include <openacc.h>
#include <stdlib.h>

enum { N = 300, M = 200 };

static double grid[N][M], next[N][M];

static void relax(int n, int m, double (*restrict to)[m], double (*restrict from)[m]) {
#pragma acc parallel loop collapse(2) present(to, from)
  for (int i = 1; i < n - 1; i++) // profile: kernel 4 bytes=4*8*298*198+4*8*59996 flops=4*4*298*198
    for (int j = 1; j < m - 1; j++)
      to[i][j] = 0.25 * (from[i - 1][j] + from[i + 1][j] + from[i][j - 1] + from[i][j + 1]);
}

int main(void) {
  float *x = calloc(50000, sizeof *x);
#pragma acc data copyin(grid) create(next) // on cuda: copy-in(grid) 1 bytes=8*300*200
  {
    for (int round = 0; round < 4; round++) {
      relax(N, M, next, grid);
#pragma acc update self(next[1:2]) // on cuda: copy-out(next[1:2]) 4 bytes=4*2*200*8
    }
#pragma acc update device(grid[0:10][5:3]) // on cuda: copy-in(grid[0:10][5:3]) 1 bytes=10*3*8
  }
#pragma acc enter data copyin(x[0:50000]) // on cuda: copy-in(x[0:50000]) 1 bytes=200000
#pragma acc parallel loop present(x)
  for (int i = 49999; i >= 0; i -= 2) x[i] = 2 * x[i] + 1; // profile: kernel 1 bytes=8*25000 flops=2*25000
  acc_update_self(x, 40);                  // on cuda: copy-out 1 bytes=40
#pragma acc exit data copyout(x[0:50000])  // on cuda: copy-out(x[0:50000]) 1 bytes=200000
  const int is_right = x[1] == 1;
  free(x);
  return !is_right;
}

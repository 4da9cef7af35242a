/* The kernels of directives.c in CUDA, as one would write them by hand: a thread for each element.
 * With -DTILED, the multiply stages tiles of both factors in shared memory. */
#include <stdio.h>
#include <stdlib.h>

#include "kernels.h"

enum { WARP = 32, BLOCK_ROWS = 8, BLOCK = WARP * BLOCK_ROWS, TILE = 32 };

static void check(cudaError_t error) {
  if (error != cudaSuccess) fprintf(stderr, "twins: %s\n", cudaGetErrorString(error)), exit(1);
}

static void finish() {
  check(cudaGetLastError());
  check(cudaDeviceSynchronize());
}

static dim3 blocks_over(int n, dim3 block) {
  return dim3((n + block.x - 1) / block.x, (n + block.y - 1) / block.y);
}

static __device__ int row() {
  return blockIdx.y * blockDim.y + threadIdx.y;
}

static __device__ int column() {
  return blockIdx.x * blockDim.x + threadIdx.x;
}

/* The bits of a double that is not negative are ordered as its value is. */
static __device__ unsigned long long largest_change;

static __global__ void relax(const real *__restrict__ grid, real *__restrict__ next, int n) {
  const int i = 1 + row(), j = 1 + column(), at = i * n + j;
  real change = 0;
  if (i < n - 1 && j < n - 1) {
    const real value = 0.25f * (grid[at - n] + grid[at + n] + grid[at - 1] + grid[at + 1]);
    next[at] = value;
    change = fabs(value - grid[at]);
  }
  for (int distance = WARP / 2; distance > 0; distance /= 2)
    change = max(change, __shfl_down_sync(~0u, change, distance));
  const unsigned long long bits = __double_as_longlong(change);
  if (threadIdx.x == 0 && bits > largest_change) atomicMax(&largest_change, bits);
}

static __global__ void copy_interior(real *__restrict__ grid, const real *__restrict__ next, int n) {
  const int i = 1 + row(), j = 1 + column();
  if (i < n - 1 && j < n - 1) grid[i * n + j] = next[i * n + j];
}

real jacobi(real *grid, real *next, int n) {
  const dim3 block(WARP, BLOCK_ROWS);
  double change = 0;
  check(cudaMemcpyToSymbol(largest_change, &change, sizeof change));
  relax<<<blocks_over(n - 2, block), block>>>(grid, next, n);
  copy_interior<<<blocks_over(n - 2, block), block>>>(grid, next, n);
  check(cudaGetLastError());
  check(cudaMemcpyFromSymbol(&change, largest_change, sizeof change));
  return change;
}

static __global__ void sum_diagonals(real *__restrict__ x, const real *__restrict__ matrix,
                                     const int *__restrict__ offset, const real *__restrict__ v, int rows,
                                     int diagonals) {
  const int i = column();
  if (i >= rows) return;
  real sum = 0;
  for (int d = 0; d < diagonals; d++) {
    const int j = i + offset[d];
    if (j >= 0 && j < rows) sum += matrix[d * rows + i] * v[j];
  }
  x[i] = sum;
}

void sparse_product(real *x, const real *matrix, const int *offset, const real *v, int rows, int diagonals) {
  sum_diagonals<<<(rows + BLOCK - 1) / BLOCK, BLOCK>>>(x, matrix, offset, v, rows, diagonals);
  finish();
}

static __global__ void scan_windows(real *__restrict__ least, const real *__restrict__ cell, int n) {
  const int i = row(), j = column(), width = n + WINDOW - 1;
  if (i >= n || j >= n) return;
  real value = cell[i * width + j];
  for (int down = 0; down < WINDOW; down++)
    for (int across = 0; across < WINDOW; across++) value = min(value, cell[(i + down) * width + j + across]);
  least[i * n + j] = value;
}

void window_minimum(real *least, const real *cell, int n) {
  const dim3 block(WARP, BLOCK_ROWS);
  scan_windows<<<blocks_over(n, block), block>>>(least, cell, n);
  finish();
}

static __global__ void sum_products(real *__restrict__ c, const real *__restrict__ a, const real *__restrict__ b,
                                    int n) {
  const int i = row(), j = column();
  real sum = 0;
#ifdef TILED
  __shared__ real a_tile[TILE][TILE], b_tile[TILE][TILE];
  const int x = threadIdx.x, y = threadIdx.y;
  for (int start = 0; start < n; start += TILE) {
    a_tile[y][x] = i < n && start + x < n ? a[i * n + start + x] : 0;
    b_tile[y][x] = j < n && start + y < n ? b[(start + y) * n + j] : 0;
    __syncthreads();
    for (int k = 0; k < TILE; k++) sum += a_tile[y][k] * b_tile[k][x];
    __syncthreads();
  }
#else
  if (i < n && j < n)
    for (int k = 0; k < n; k++) sum += a[i * n + k] * b[k * n + j];
#endif
  if (i < n && j < n) c[i * n + j] = sum;
}

void multiply(real *c, const real *a, const real *b, int n) {
#ifdef TILED
  const dim3 block(TILE, TILE);
#else
  const dim3 block(WARP, BLOCK_ROWS);
#endif
  sum_products<<<blocks_over(n, block), block>>>(c, a, b, n);
  finish();
}

void *place(void *host, size_t bytes) {
  void *device;
  check(cudaMalloc(&device, bytes));
  check(cudaMemcpy(device, host, bytes, cudaMemcpyHostToDevice));
  return device;
}

void fetch(void *host, const void *placed, size_t bytes) {
  check(cudaMemcpy(host, placed, bytes, cudaMemcpyDeviceToHost));
}

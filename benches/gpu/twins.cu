/* The lattice kernels as a CUDA programmer would tune them: one thread for each site, restrict pointers,
 * parameters in constant memory, no division by an extent, all loads before any store, and no loop left. */
#include "twins.h"

#include <stdio.h>
#include <stdlib.h>

#include "../lattice/d3q19.h"

int twin_block_size = 256;

/* For a divisor from 2 up, and a numerator below 2^31. */
struct reciprocal {
  unsigned multiplier, shift;
};

struct parameters {
  int sites, edge, plane;
  reciprocal per_edge;
  int offset[NVEL];
  double cv[NVEL][3], wv[NVEL], a, omega;
};

static __constant__ parameters lattice;
static int host_sites;

static __device__ __forceinline__ int this_site() {
  return blockIdx.x * blockDim.x + threadIdx.x;
}

static __device__ __forceinline__ unsigned over_edge(unsigned numerator) {
  return __umulhi(numerator, lattice.per_edge.multiplier) >> lattice.per_edge.shift;
}

/* False past the lattice's end too. */
static __device__ __forceinline__ bool is_interior(unsigned site) {
  const unsigned row = over_edge(site), x = over_edge(row), inner = lattice.edge - 2;
  const unsigned y = row - x * lattice.edge, z = site - row * lattice.edge;
  return x - 1 < inner && y - 1 < inner && z - 1 < inner;
}

extern "C" __global__ void scale_twin(double *__restrict__ field) {
  const int site = this_site(), sites = lattice.sites;
  if (site >= sites) return;
  const double x = field[site], y = field[sites + site], z = field[2 * sites + site];
  field[site] = lattice.a * x;
  field[sites + site] = lattice.a * y;
  field[2 * sites + site] = lattice.a * z;
}

extern "C" __global__ void triad_twin(double *__restrict__ out, const double *__restrict__ in) {
  const int site = this_site();
  if (site < lattice.sites) out[site] = in[site] + lattice.a * in[lattice.sites + site];
}

extern "C" __global__ void gradient_twin(double *__restrict__ out, const double *__restrict__ phi) {
  const int site = this_site(), sites = lattice.sites;
  if (!is_interior(site)) return;
  const double east = phi[site + lattice.plane], west = phi[site - lattice.plane];
  const double north = phi[site + lattice.edge], south = phi[site - lattice.edge];
  const double up = phi[site + 1], down = phi[site - 1], centre = phi[site];
  out[site] = 0.5 * (east - west);
  out[sites + site] = 0.5 * (north - south);
  out[2 * sites + site] = 0.5 * (up - down);
  out[3 * sites + site] = east + west + north + south + up + down - 6.0 * centre;
}

extern "C" __global__ void propagate_twin(double *__restrict__ fnew, const double *__restrict__ f) {
  const int site = this_site();
  if (!is_interior(site)) return;
  double pulled[NVEL];
#pragma unroll
  for (int p = 0; p < NVEL; p++) pulled[p] = f[site + lattice.offset[p]];
#pragma unroll
  for (int p = 0; p < NVEL; p++) fnew[p * lattice.sites + site] = pulled[p];
}

extern "C" __global__ void collide_twin(double *__restrict__ f) {
  const int site = this_site();
  if (site >= lattice.sites) return;
  double local[NVEL], rho = 0, ux = 0, uy = 0, uz = 0;
#pragma unroll
  for (int p = 0; p < NVEL; p++) {
    local[p] = f[p * lattice.sites + site];
    rho += local[p];
    ux += lattice.cv[p][0] * local[p];
    uy += lattice.cv[p][1] * local[p];
    uz += lattice.cv[p][2] * local[p];
  }
  const double volume = 1 / rho;
  ux *= volume, uy *= volume, uz *= volume;
  const double at_rest = 1 - 1.5 * (ux * ux + uy * uy + uz * uz);
#pragma unroll
  for (int p = 0; p < NVEL; p++) {
    const double cu = lattice.cv[p][0] * ux + lattice.cv[p][1] * uy + lattice.cv[p][2] * uz;
    const double feq = lattice.wv[p] * rho * (at_rest + cu * (3 + 4.5 * cu));
    f[p * lattice.sites + site] = local[p] - lattice.omega * (local[p] - feq);
  }
}

extern "C" __global__ void tensor_twin(double *__restrict__ h, const double *__restrict__ order) {
  const int site = this_site(), sites = lattice.sites;
  if (site >= sites) return;
  const double xx = order[site], xy = order[sites + site], xz = order[2 * sites + site];
  const double yy = order[3 * sites + site], yz = order[4 * sites + site];
  const double q[3][3] = {{xx, xy, xz}, {xy, yy, yz}, {xz, yz, -xx - yy}};
  double q2[3][3];
#pragma unroll
  for (int a = 0; a < 3; a++)
#pragma unroll
    for (int b = 0; b < 3; b++) q2[a][b] = q[a][0] * q[0][b] + q[a][1] * q[1][b] + q[a][2] * q[2][b];
  const double trace = q2[0][0] + q2[1][1] + q2[2][2], third = trace * (1.0 / 3);
#pragma unroll
  for (int a = 0; a < 3; a++)
#pragma unroll
    for (int b = 0; b < 3; b++)
      h[(3 * a + b) * sites + site] =
          (lattice.a - trace) * q[a][b] + lattice.omega * (a == b ? q2[a][b] - third : q2[a][b]);
}

extern "C" __global__ void copy_pairs(double2 *__restrict__ to, const double2 *__restrict__ from, size_t count) {
  const size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) to[i] = from[i];
}

static void check(cudaError_t status, const char *action) {
  if (status == cudaSuccess) return;
  fprintf(stderr, "cannot %s: %s\n", action, cudaGetErrorString(status));
  exit(2);
}

static unsigned blocks_for(size_t threads) {
  return (unsigned)((threads + twin_block_size - 1) / twin_block_size);
}

template <void kernel(double *)> static void step_in_place(void *out, const void *) {
  kernel<<<blocks_for(host_sites), twin_block_size>>>((double *)out);
  check(cudaGetLastError(), "launch a twin");
}

template <void kernel(double *, const double *)> static void step(void *out, const void *in) {
  kernel<<<blocks_for(host_sites), twin_block_size>>>((double *)out, (const double *)in);
  check(cudaGetLastError(), "launch a twin");
}

const twin_t twins[] = {{"scale", step_in_place<scale_twin>},     {"triad", step<triad_twin>},
                        {"gradient", step<gradient_twin>},        {"propagate", step<propagate_twin>},
                        {"collide", step_in_place<collide_twin>}, {"tensor", step<tensor_twin>},
                        {nullptr, nullptr}};

static reciprocal reciprocal_of(unsigned divisor) {
  unsigned shift = 0;
  while ((2u << shift) < divisor) shift++;
  return {(unsigned)(((1ull << (32 + shift)) + divisor - 1) / divisor), shift};
}

void twins_init(int edge) {
  parameters values = {edge * edge * edge, edge, edge * edge, reciprocal_of(edge), {}, {}, {}, -1.0, 0.8};
  for (int p = 0; p < NVEL; p++) {
    const int *c = d3q19_cv[p];
    values.offset[p] = p * values.sites - ((c[0] * edge + c[1]) * edge + c[2]);
    values.wv[p] = d3q19_weight(p);
    for (int d = 0; d < 3; d++) values.cv[p][d] = c[d];
  }
  host_sites = values.sites;
  check(cudaMemcpyToSymbol(lattice, &values, sizeof values), "set the twins' constants");
}

void copy_by_kernel(void *to, const void *from, size_t bytes) {
  const size_t count = bytes / sizeof(double2);
  copy_pairs<<<blocks_for(count), twin_block_size>>>((double2 *)to, (const double2 *)from, count);
  check(cudaGetLastError(), "launch the copy");
}

void copy_by_runtime(void *to, const void *from, size_t bytes) {
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice), "copy on the device");
}

void print_device_name(void) {
  cudaDeviceProp properties;
  check(cudaGetDeviceProperties(&properties, 0), "describe the GPU");
  printf("%s", properties.name);
}

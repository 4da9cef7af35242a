/* Kernels whose bytes and flops are known. The lattice is 6 x 5 x 7, with 210 sites, of which 4 x 3 x 5 are inside. */
#include <math.h>

#include "targetDP.h"

typedef struct {
  int sites, fields;
} shape;

typedef struct {
  double position[3], mass;
} particle;

__targetConst__ int t_sites;
__targetConst__ int t_extent[3];
__targetConst__ double t_weights[3];

static const int steps[3][3] = {{1, 0, 0}, {0, -1, 0}, {0, 0, 1}};

__targetEntry__ void triad(double *out, const double *in) {
  __targetTLP__(int base, t_sites) { // profile: kernel 3 bytes=3*8*3*210 flops=3*2*210
    __targetILP__(int v) out[base + v] = in[base + v] + t_weights[0] * in[t_sites + base + v];
  }
}

/* Fields that follow each other are counted apart, and neighbours together. */
__targetEntry__ void differences(float *out, const float *in, int n) {
  __targetTLPNoStride__(int i, n) { // profile: kernel 2 bytes=4*100+4*102+4*7+4*9 flops=2*100+2*7
    out[i] = in[i] + in[i + 2] - in[i + 1];
  }
}

__target__ static int is_inside(const int at[3]) {
  if (at[0] == 0 || at[0] == t_extent[0] - 1) return 0;
  return at[1] >= 1 && at[1] < t_extent[1] - 1 && at[2] > 0 && at[2] <= t_extent[2] - 2;
}

/* It reads the inside and its six faces. */
__targetEntry__ void laplacian(double *out, const double *in) {
  __targetTLP__(int base, t_sites) { // profile: kernel 1 bytes=8*60+8*60+16*15+16*20+16*12 flops=7*60
    int at[VVL][3];
    __targetILP__(int v) targetCoords3D(at[v], t_extent, base + v);
    __targetILP__(int v) {
      if (!is_inside(at[v])) continue;
      const int i = base + v, row = t_extent[2], plane = row * t_extent[1];
      out[i] = in[i - 1] + in[i + 1] + in[i - row] + in[i + row] + in[i - plane] + in[i + plane] - 6 * in[i];
    }
  }
}

__targetEntry__ void stream(double *out, const double *in) {
  __targetTLPNoStride__(int i, t_sites) { // profile: kernel 1 bytes=2*8*3*60 flops=0
    int at[3];
    targetCoords3D(at, t_extent, i);
    if (!is_inside(at)) return;
    for (int p = 0; p < 3; p++) {
      const int from = targetIndex3D(at[0] - steps[p][0], at[1] - steps[p][1], at[2] - steps[p][2], t_extent);
      out[p * t_sites + i] = in[p * t_sites + from];
    }
  }
}

__targetEntry__ void periodic(double *out, const double *in, int rows, int columns) {
  __targetTLPNoStride__(int i, rows * columns) { // profile: kernel 1 bytes=~2*8*210 flops=210
    const int x = i / columns, y = i % columns;
    out[i] = in[(x + 1) % rows * columns + y] - in[x * columns + (y == 0 ? columns - 1 : y - 1)];
  }
}

/* A loop whose length arrives in a struct. A sum that the site has just written need not be fetched. */
__targetEntry__ void sum_fields(double *sum, const double *fields, shape of) {
  __targetTLP__(int base, of.sites) { // profile: kernel 1 bytes=8*50*5+8*50 flops=50*5
    __targetILP__(int v) sum[base + v] = 0;
    for (int f = 0; f < of.fields; f++) __targetILP__(int v) sum[base + v] += fields[(base + v) * of.fields + f];
  }
}

/* Members that are not used are not counted. */
__targetEntry__ void weigh(particle *particles, int count) {
  __targetTLPNoStride__(int i, count) { // profile: kernel 1 bytes=30*16+30*8 flops=30*2
    particles[i].mass = sqrt(particles[i].position[0] * particles[i].position[2]);
  }
}

__targetEntry__ void two_passes(double *a, int first, int second) {
  __targetTLPNoStride__(int i, first) a[i] = 1;            // profile: kernel 1 bytes=8*20 flops=0
  __targetTLPNoStride__(int i, second) a[first + i] *= 2;  // profile: kernel 1 bytes=16*9 flops=9
}

__targetEntry__ void gather(double *out, const double *in, const int *from, int n) {
  __targetTLPNoStride__(int i, n) out[i] = in[from[i]]; // profile: kernel 1 bytes=~20*40 flops=0
}

__targetEntry__ void masked(double *out, const int *mask, int n) {
  __targetTLPNoStride__(int i, n) { // profile: kernel 1 bytes=~4*40+16*40 flops=~40
    if (mask[i]) out[i] += 1;
  }
}

__targetEntry__ void until_small(double *x, int n) {
  __targetTLPNoStride__(int i, n) { // profile: kernel 1 bytes=>16*40 flops=>40
    while (x[i] > 1) x[i] /= 2;
  }
}

__targetEntry__ void exponential(double *x, int n) {
  __targetTLPNoStride__(int i, n) x[i] = exp(-x[i]); // profile: kernel 1 bytes=16*40 flops=>40
}

int main(void) {
  const int sites = 210, extent[3] = {6, 5, 7};
  double *a, *b;
  int *zeros;
  targetCalloc((void **)&a, 8000);                      // profile: fill 1 bytes=8000
  targetCalloc((void **)&b, 8000);                      // profile: fill 1 bytes=8000
  targetCalloc((void **)&zeros, 160);                   // profile: fill 1 bytes=160
  copyConstToTarget(&t_sites, &sites, sizeof sites);    // profile: copy-in 1 bytes=4
  copyConstToTarget(t_extent, extent, sizeof extent);   // profile: copy-in 1 bytes=12
  for (int round = 0; round < 3; round++) triad __targetLaunch__(sites)(a, b);
  differences __targetLaunchNoStride__(100)((float *)a, (float *)b, 100);
  differences __targetLaunchNoStride__(7)((float *)a, (float *)b, 7);
  laplacian __targetLaunch__(sites)(a, b);
  stream __targetLaunchNoStride__(sites)(a, b);
  periodic __targetLaunchNoStride__(sites)(a, b, 30, 7);
  sum_fields __targetLaunch__(50)(a, b, (shape){50, 5});
  weigh __targetLaunchNoStride__(30)((particle *)a, 30);
  two_passes __targetLaunchNoStride__(20)(a, 20, 9); // on cuda: kernel 2 bytes=? flops=?
  gather __targetLaunchNoStride__(40)(a, b, zeros, 40);
  masked __targetLaunchNoStride__(40)(a, zeros, 40);
  until_small __targetLaunchNoStride__(40)(a, 40);
  exponential __targetLaunchNoStride__(40)(a, 40);
  return 0;
}

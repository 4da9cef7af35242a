/* Kernels that read and write one array at different sites. No two sites meet, but only because of a guard or
 * of the values of the arguments, and a site that runs twice gives a wrong result. */
#include "../check.h"
#include "targetDP.h"

/* The halo is written, and the interior read. */
__targetEntry__ void fill_halo(double *a, int ny, int nz) {
  __targetTLP__(int base, ny * nz) __targetILP__(int v) {
    const int i = base + v, y = i / nz, z = i % nz;
    if (y > 0 && y < ny - 1 && z > 0 && z < nz - 1) continue;
    const int from_y = y == 0 ? ny - 2 : y == ny - 1 ? 1 : y, from_z = z == 0 ? nz - 2 : z == nz - 1 ? 1 : z;
    a[i] += a[from_y * nz + from_z];
  }
}

__targetEntry__ void relax(double *out, const double *in, int ny, int nz, int colour) {
  __targetTLPNoStride__(int i, ny * nz) {
    const int y = i / nz, z = i % nz;
    if (y < 1 || y >= ny - 1 || z < 1 || z >= nz - 1 || (y + z) % 2 != colour) return;
    out[i] += in[i - 1] + 2 * in[i + 1] - in[i - nz] + in[i + nz];
  }
}

/* Streaming by swaps: a site owns its first field, and the second field of the next site in its row. */
__targetEntry__ void swap_stream(double *f, int ny, int nz) {
  __targetTLP__(int base, ny * nz) {
    double kept[VVL];
    int next[VVL];
    __targetILP__(int v) next[v] = ny * nz + (base + v) / nz * nz + (base + v + 1) % nz;
    __targetILP__(int v) kept[v] = f[base + v];
    __targetILP__(int v) f[base + v] = f[next[v]];
    __targetILP__(int v) f[next[v]] = kept[v] + 1;
  }
}

/* The ranges of `out` and `in` overlap, and their elements do not. */
__targetEntry__ void interleaved(double *out, const double *in, int n) {
  __targetTLPNoStride__(int i, n) out[2 * i] += in[2 * i] + (i > 0 ? in[2 * i - 2] : 0);
}

/* This looks like a kernel whose last vector may overlap the one before. */
__targetEntry__ void shifted_copy(double *out, const double *in, int n) {
  __targetTLP__(int base, n) __targetILP__(int v) out[base + v + 1] = 2 * in[base + v] + 1;
}

static void check_lattice(int ny, int nz) {
  const int n = ny * nz;
  double *a, *want = malloc(2 * n * sizeof *want);
  targetMallocUnified((void **)&a, 2 * n * sizeof *a);
  for (int i = 0; i < 2 * n; i++) a[i] = want[i] = i * 7 % 23;

  fill_halo __targetLaunch__(n)(a, ny, nz);
  for (int y = 0; y < ny; y++)
    for (int z = 0; z < nz; z++) {
      const int from = ((y + ny - 3) % (ny - 2) + 1) * nz + (z + nz - 3) % (nz - 2) + 1;
      if (from != y * nz + z) want[y * nz + z] += want[from];
    }

  for (int colour = 0; colour < 2; colour++) {
    relax __targetLaunchNoStride__(n)(a, a, ny, nz, colour);
    for (int y = 1; y < ny - 1; y++)
      for (int z = 1 + (y + 1 + colour) % 2; z < nz - 1; z += 2) {
        double *site = &want[y * nz + z];
        *site += site[-1] + 2 * site[1] - site[-nz] + site[nz];
      }
  }

  swap_stream __targetLaunch__(n)(a, ny, nz);
  for (int y = 0; y < ny; y++)
    for (int z = 0; z < nz; z++) {
      double *mine = &want[y * nz + z], *other = &want[n + y * nz + (z + 1 < nz ? z + 1 : 0)], kept = *mine;
      *mine = *other;
      *other = kept + 1;
    }

  interleaved __targetLaunchNoStride__(n)(a, a + 1, n);
  for (int i = 0; i < 2 * n; i += 2) want[i] += want[i + 1] + (i > 0 ? want[i - 1] : 0);

  shifted_copy __targetLaunch__(n)(a, a + 1, n);
  for (int i = 1; i <= n; i++) want[i] = 2 * want[i] + 1;

  targetSynchronize();
  for (int i = 0; i < 2 * n; i++) CHECK(a[i] == want[i]);
  targetFree(a);
  free(want);
}

int main(void) {
  for (int nz = 3; nz <= 20; nz++) check_lattice(3 + nz % 4, nz);
  if (!targetIsGPU()) check_lattice(301, 203);
  return PASS();
}

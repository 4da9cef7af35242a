/* What a kernel does not read need not be readable, and what it does not write need not be writable, even
 * between elements that it uses. So a masked store may not write the old value back. */
// only: cpu
#include <sys/mman.h>
#include <unistd.h>

#include "../check.h"
#include "targetDP.h"

typedef struct {
  double mass, energy, spare;
} parcel;

__targetEntry__ void where_fluid(double *out, const double *in, const char *is_fluid, int n) {
  __targetTLP__(int base, n) __targetILP__(int v) {
    if (is_fluid[base + v]) out[base + v] += in[base + v];
  }
}

__targetEntry__ void raise_to(double *a, double least, int n) {
  __targetTLPNoStride__(int i, n) {
    if (a[i] < least) a[i] = least;
  }
}

__targetEntry__ void interior(double *out, const double *in, int ny, int nz, int halo) {
  __targetTLP__(int base, ny * nz) __targetILP__(int v) {
    const int i = base + v, z = i % nz;
    if (z >= halo && z < nz - halo) out[i] = in[i] + 1;
  }
}

__targetEntry__ void two_members(parcel *parcels, int n) {
  __targetTLPNoStride__(int i, n) {
    parcels[i].mass += parcels[i].energy;
    parcels[i].energy *= 2;
  }
}

__targetEntry__ void every_other(float *out, const float *in, int n) {
  __targetTLPNoStride__(int i, n) out[2 * i] = in[2 * i] + 1;
}

static size_t page;

/* Three pages of zeros. */
static void *map(void) {
  void *pages = mmap(NULL, 3 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  CHECK(pages != MAP_FAILED);
  return pages;
}

static void protect_middle(void *pages, int protection) {
  CHECK(mprotect((char *)pages + page, page, protection) == 0);
}

/* The arrays start `skip` elements into their pages, so that vectors lie across the page's edges. */
static void check_masks(int skip) {
  const int each = page / sizeof(double), n = 3 * each - skip;
  double *out = map(), *in = map();
  char *is_fluid = map();
  for (int i = 0; i < 3 * each; i++) in[i] = i, out[i] = i / each == 1 ? 9999 : 1, is_fluid[i] = i / each != 1;
  protect_middle(in, PROT_NONE);
  protect_middle(out, PROT_READ);
  where_fluid __targetLaunch__(n)(out + skip, in + skip, is_fluid + skip, n);
  raise_to __targetLaunchNoStride__(n)(out + skip, 100, n);
  targetSynchronize();
  for (int i = skip; i < 3 * each; i++) CHECK(out[i] == (i / each == 1 ? 9999 : i < 99 ? 100 : i + 1));
}

/* The middle page is the halo at the end of one row and at the start of the next. */
static void check_halo(int width) {
  const int each = page / sizeof(double), halo = each / 2, nz = each + width, start = halo - width;
  double *out = map(), *in = map();
  for (int i = 0; i < 3 * each; i++) in[i] = i;
  protect_middle(in, PROT_NONE);
  protect_middle(out, PROT_NONE);
  interior __targetLaunch__(2 * nz)(out + start, in + start, 2, nz, halo);
  targetSynchronize();
  for (int i = 0; i < each; i++) {
    CHECK(out[i] == (i >= each - width ? i + 1 : 0));
    CHECK(out[2 * each + i] == (i < width ? 2 * each + i + 1 : 0));
  }
}

/* The last element that is used ends at the middle page. */
static void check_gaps(int n) {
  char *first = map(), *second = map(), *third = map();
  protect_middle(first, PROT_NONE);
  protect_middle(second, PROT_NONE);
  protect_middle(third, PROT_NONE);
  parcel *parcels = (parcel *)(first + page + sizeof(double)) - n;
  float *out = (float *)(second + page) - (2 * n - 1), *in = (float *)(third + page) - (2 * n - 1);
  for (int i = 0; i < n; i++) parcels[i].energy = in[2 * i] = i;
  two_members __targetLaunchNoStride__(n)(parcels, n);
  every_other __targetLaunchNoStride__(n)(out, in, n);
  targetSynchronize();
  for (int i = 0; i < n; i++) CHECK(parcels[i].mass == i && parcels[i].energy == 2 * i);
  for (int i = 0; i < 2 * n - 1; i++) CHECK(out[i] == (i % 2 ? 0 : i / 2 + 1));
}

int main(void) {
  page = sysconf(_SC_PAGESIZE);
  for (int skip = 0; skip < 4; skip++) check_masks(skip);
  for (int width = 0; width <= 17; width++) check_halo(width);
  for (int n = 1; n <= 33; n++) check_gaps(n);
  return PASS();
}

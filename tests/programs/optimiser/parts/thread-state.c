#include "targetDP.h"

static __thread unsigned state;

__target__ void seed(unsigned value) { state = 3 * value; }
__target__ double next(void) { return ++state; }

/* Only site 0 reads what only it writes. */
__target__ void replace_first(double *a, double *out, int site, int last) {
  const double value = a[64];
  const double old = site == 0 ? a[0] : last;
  if (site == 0) a[site] = 3 * value;
  out[site] = old;
}

/* The last table entry is read after a branch that no lane of some vectors takes. */
__targetConst__ int limits[3] = {5, 5, 5};
__target__ int is_inside(const int at[3]) { return at[0] > 7 && at[1] < limits[1] && at[2] < limits[2]; }

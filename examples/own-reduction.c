/* A reduction of one's own, for any target: finds the value of largest magnitude, and where it is.
 *
 * A kernel folds the array into a fixed number of partial results, and the host folds those. The order
 * does not depend on threads or target, so neither does the rounding of an operation such as a sum.
 */
#include <math.h>

#include "targetDP.h"

#define PARTS 8192
#define COUNT 100003

typedef struct {
  double magnitude;
  int index;
} peak;

/* For another reduction, change the type above, this operation, and the two values marked below. */
__targetHost__ __target__ static peak combine(peak a, peak b) {
  if (b.magnitude > a.magnitude || (b.magnitude == a.magnitude && b.index < a.index)) return b;
  return a;
}

__targetEntry__ void fold_parts(peak *parts, const double *values, int count) {
  __targetTLPNoStride__(int part, PARTS) {
    peak result = {-1, -1}; /* the result for no values */
    for (int i = part; i < count; i += PARTS) {
      const peak one = {fabs(values[i]), i}; /* the result for one value */
      result = combine(result, one);
    }
    parts[part] = result;
  }
}

static peak find_peak(const double *t_values, int count) {
  static peak parts[PARTS];
  peak *t_parts;
  targetMalloc((void **)&t_parts, sizeof parts);
  fold_parts __targetLaunchNoStride__(PARTS)(t_parts, t_values, count);
  copyFromTarget(parts, t_parts, sizeof parts);
  targetFree(t_parts);

  peak result = parts[0];
  for (int part = 1; part < PARTS; part++) result = combine(result, parts[part]);
  return result;
}

int main(void) {
  static double values[COUNT];
  double *t_values;
  for (int i = 0; i < COUNT; i++) values[i] = i % 7 - 3;
  values[54321] = -8;
  values[90113] = 8;
  targetMalloc((void **)&t_values, sizeof values);
  copyToTarget(t_values, values, sizeof values);

  const peak found = find_peak(t_values, COUNT);
  targetFree(t_values);

  const int is_right = found.magnitude == 8 && found.index == 54321;
  printf("largest magnitude %g, first at %d: %s\n", found.magnitude, found.index, is_right ? "ok" : "wrong");
  return !is_right;
}

/* Sums, minima and maxima of target arrays. */
#include <limits.h>
#include <math.h>

#include "blocks.h"
#include "profile/profile.h"

static tdp_total reduce(const tdp_call *call, tdp_reduction reduction, tdp_element element, const void *target,
                        size_t count) {
  static const size_t sizes[] = {[TDP_DOUBLE] = sizeof(double), [TDP_FLOAT] = sizeof(float), [TDP_INT] = sizeof(int)};
  static const tdp_total of_nothing[] = {
      [TDP_SUM] = {0, 0}, [TDP_MIN] = {INFINITY, INT_MAX}, [TDP_MAX] = {-INFINITY, INT_MIN}};
  if (count == 0) return of_nothing[reduction];
  target = tdp_target_range(call, target, tdp_product(call, count, sizes[element]));
  const int64_t started = tdp_start_work(call);
  const tdp_total total = tdp_device_reduce(call, reduction, element, target, count);
  tdp_end_work(call, started, TDP_REDUCTION, NULL, count * sizes[element]);
  return total;
}

double tdp_double_sum(const double *target, size_t count, const char *file, int line) {
  return reduce(&(tdp_call){"targetDoubleSum", file, line}, TDP_SUM, TDP_DOUBLE, target, count).real;
}

double tdp_double_min(const double *target, size_t count, const char *file, int line) {
  return reduce(&(tdp_call){"targetDoubleMin", file, line}, TDP_MIN, TDP_DOUBLE, target, count).real;
}

double tdp_double_max(const double *target, size_t count, const char *file, int line) {
  return reduce(&(tdp_call){"targetDoubleMax", file, line}, TDP_MAX, TDP_DOUBLE, target, count).real;
}

float tdp_float_sum(const float *target, size_t count, const char *file, int line) {
  return (float)reduce(&(tdp_call){"targetFloatSum", file, line}, TDP_SUM, TDP_FLOAT, target, count).real;
}

float tdp_float_min(const float *target, size_t count, const char *file, int line) {
  return (float)reduce(&(tdp_call){"targetFloatMin", file, line}, TDP_MIN, TDP_FLOAT, target, count).real;
}

float tdp_float_max(const float *target, size_t count, const char *file, int line) {
  return (float)reduce(&(tdp_call){"targetFloatMax", file, line}, TDP_MAX, TDP_FLOAT, target, count).real;
}

int tdp_int_sum(const int *target, size_t count, const char *file, int line) {
  const tdp_call call = {"targetIntSum", file, line};
  const long long sum = reduce(&call, TDP_SUM, TDP_INT, target, count).integer;
  if (sum < INT_MIN || sum > INT_MAX) tdp_fail(&call, "the sum, %lld, overflows an int", sum);
  return (int)sum;
}

int tdp_int_min(const int *target, size_t count, const char *file, int line) {
  return (int)reduce(&(tdp_call){"targetIntMin", file, line}, TDP_MIN, TDP_INT, target, count).integer;
}

int tdp_int_max(const int *target, size_t count, const char *file, int line) {
  return (int)reduce(&(tdp_call){"targetIntMax", file, line}, TDP_MAX, TDP_INT, target, count).integer;
}

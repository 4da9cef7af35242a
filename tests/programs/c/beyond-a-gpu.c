// only: cpu
/* What only the CPU can run. */
#include <alloca.h>
#include <complex.h>
#include <stdarg.h>
#include <stdatomic.h>

#include "../expect.h"

static _Atomic int visits;
static _Atomic(long) total;
static _Thread_local int per_thread;

__targetHost__ static double on_the_host(double x) { return strtod("1.5", NULL) * x; }
static void release(int **counter) { ++**counter; }

__target__ static double sum_of(int count, ...) {
  va_list arguments;
  double sum = 0;
  va_start(arguments, count);
  __targetILP__(int v) sum += v == 0;
  while (count--) sum += va_arg(arguments, double);
  va_end(arguments);
  return sum;
}

CASE(wide_and_complex) {
  const double complex unit = I;
  EACH_SITE {
    long double tiny = 0x1p-60L * one;
    double complex z = (3 + 4 * unit) * one, built = __builtin_complex(1.0, 2.0);
    float _Complex narrow = z;
    EXPECT(1 + tiny > 1 && sqrtl(4.0L * one) == 2 && cabs(z) == 5 && z * conj(z) == 25 && cimag(built) == 2);
    __real__ z = 1;
    EXPECT(__imag__ narrow == 4 && z == 1 + 4 * I && ~z == 1 - 4 * I && (double)z == 1);
  }
}

CASE(stack_arrays) {
  double before[3 * one];
  for (int k = 0; k < 3; k++) before[k] = k;
  EACH_SITE {
    int own[site + 1][2], *more = alloca(sizeof(int));
    own[site][1] = *more = 7;
    before[0] += site;
    EXPECT(sizeof own == 8u * (site + 1) && own[site][1] == *more && before[0] == site && before[2] == 2);
  }
}

CASE(host_facilities) {
  EACH_SITE {
    char text[8];
    int released = 0;
    snprintf(text, sizeof text, "%d", 10 + site);
    per_thread = atoi(text);
    visits++;
    atomic_fetch_add(&total, site);
    { __attribute__((cleanup(release))) int *guard = &released; (void)guard; }
    EXPECT(per_thread == 10 + site && on_the_host(2) == 3 && sum_of(2, 1.5, 2.5f) == 5 && released == 1);

    static void *const targets[] = {&&even, &&odd};
    goto *targets[site % 2];
  even:
    EXPECT(site % 2 == 0);
    continue;
  odd:
    EXPECT(site % 2 == 1);
  }
}

int main(void) {
  RUN(wide_and_complex);
  RUN(stack_arrays);
  RUN(host_facilities);
  CHECK(visits == SITES && total == 10);
  return PASS();
}

/* Helpers in any order, recursion, and pointers to functions. */
#include <string.h>

#include "../expect.h"

typedef double (*rule_t)(double);
__target__ static int is_odd(unsigned n);
static double unmarked(double x);

__target__ static int is_even(unsigned n) { return n == 0 || is_odd(n - 1); }
static inline __target__ double twice(double x) { return 2 * x; }
static double __target__ __attribute__((noinline)) negated(double x) { return -x; }
__target__ static rule_t chosen(int which) { return which ? twice : &negated; }
__target__ static double (*also_chosen(int which))(double) { return chosen(!which); }
__target__ static double applied(double rule(double), const double values[static const 2]) { return (*rule)(values[1]); }
__targetHost__ __target__ static long factorial(int n) { return n < 2 ? 1 : n * factorial(n - 1); }
__target__ static const struct { rule_t rule; double argument; } t_table[] = {{twice, 4}, {negated, 5}};

CASE(calls) {
  rule_t before = negated;
  EACH_SITE {
    rule_t rules[] = {twice, negated, unmarked};
    EXPECT(is_even(site) == (site % 2 == 0) && factorial(site + 10) / factorial(site + 9) == site + 10);
    EXPECT(rules[site % 3](3) == (double[]){6, -3, 3.5}[site % 3] && before(one) == -1 && rules[1] == before);
    EXPECT(chosen(one)(4) == 8 && (**also_chosen(one))(4) == -4 && applied(twice, (double[]){1, 2}) == 4);
    EXPECT(t_table[site % 2].rule(t_table[site % 2].argument) == (site % 2 ? -5 : 8) && (twice)(one) == 2);
  }
}

CASE(library) {
  EACH_SITE {
    double from[3] = {1, 2, site}, to[3];
    memcpy(to, from, sizeof to);
    memset(from, 0, 2 * sizeof *from);
    EXPECT(to[2] == site && to[1] == 2 && from[1] == 0 && labs(-5L * one) == 5);
    EXPECT(fabs(sin(M_PI / 6 * one) - 0.5) < 1e-15 && fabs(exp(log(3.0 * one)) - 3) < 1e-14);
  }
}

static int is_odd(unsigned n) { return n != 0 && is_even(n - 1); }
static double unmarked(double x) { return x + 0.5; }

int main(void) {
  RUN(calls);
  RUN(library);
  CHECK(factorial(5) == 120);
  return PASS();
}

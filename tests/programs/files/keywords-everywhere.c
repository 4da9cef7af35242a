// with: parts/marked-elsewhere.c
/* Keywords stand anywhere among the specifiers, come from macros and headers, and merge across declarations. */
#include "../check.h"
#include "parts/kernels.h"
#include "parts/includes-kernels.h"

#define PASTE(a, b) a##b
#define KERNEL void PASTE(__target, Entry__)
#define EACH_LANE PASTE(__targetILP, __)(int v)
#define EACH_SITE(n) __targetTLP__(int base, n) EACH_LANE
#define SITE (base + v)

static double __targetConst__ t_first = 1;
__targetConst__ static const int t_second[2] = {0, 20};
extern __targetConst__ double t_third;
__target__ struct { int calls; } t_state;
static double *__target__ after_a_star(double *x) { return x; }

static KERNEL from_macros(double *out, int n) {
  t_state.calls++;
  EACH_SITE(n) *after_a_star(out + SITE) += t_first + t_second[1] + t_third + from_another_file(SITE);
}

__targetEntry__ void half_an_if(double *out, int n) {
  __targetTLP__(int base, n) {
#if VVL == 1
    if (base >= 0) {
      const int v = 0;
#else
    __targetILP__(int v) {
#endif
#define LOCAL 0.5
      out[base + v] += LOCAL;
#undef LOCAL
    }
  }
}

/* Code that moves ahead of this function must not meet these macros. */
static const double shadowed = 0.25;
#define shadowed 1000
#define end }
__targetEntry__ void undefines_a_macro(double *out, int n) {
#undef shadowed
  __targetTLPNoStride__(int i, n) out[i] += shadowed;
}

int main(void) {
  double *out;
  int calls;
  targetCallocUnified((void **)&out, 11 * sizeof *out);
  from_macros __targetLaunch__(10)(out, 10);
  half_an_if __targetLaunch__(10)(out, 10);
  marked_in_its_prototype __targetLaunch__(10)(out, 10);
  undefines_a_macro __targetLaunch__(10)(out, 10);
  launch_from_the_header(out, 10);
  copyConstFromTarget(&calls, &t_state.calls, sizeof calls);
  for (int i = 0; i < 11; i++) CHECK(out[i] == (i < 10 ? 2 * (321.75 + 3 * i + 4000) : 0) && calls == 1);
  return PASS();
}

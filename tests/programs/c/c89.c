// flags: -std=gnu89 -w
/* Old-style definitions, implicit int, and implicit declarations. */
#include "../check.h"

__target__ static double mixed(a, b, c)
  float b;
  char c;
{
  return a + b + c;
}

__target__ static doubled(x) register x; { return 2 * x; }

__targetEntry__ void fill(out, n, scale)
  double *out;
  float scale;
{
  auto base, v;
  const three = 3;
  __targetTLP__(base, n) __targetILP__(v) {
    int restrict = base + v;
    out[restrict] = scale * mixed(doubled(restrict), 0.5, 256 + three) + declared_by_use(three);
  }
}

int declared_by_use(x) { return x + 1; }

main() {
  double *out;
  int i;
  targetCallocUnified((void **)&out, 11 * sizeof *out);
  fill __targetLaunch__(10)(out, 10, 2.0);
  targetSynchronize();
  for (i = 0; i < 11; i++) CHECK(out[i] == (i < 10 ? 4 * i + 11 : 0));
  return PASS();
}

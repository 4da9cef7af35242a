#include "includes-kernels.h"

__targetConst__ double t_third = 300;

double from_another_file(int site) { return 3 * site; }

void marked_in_its_prototype(double *out, int n) {
  __targetTLP__(int base, n) __targetILP__(int v) out[base + v] += 4000;
}

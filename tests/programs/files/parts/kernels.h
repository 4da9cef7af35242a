#pragma once
#include "targetDP.h"

__target__ double from_another_file(int site);
__targetEntry__ void marked_in_its_prototype(double *out, int n);

static __targetEntry__ void doubles(double *out, int n) {
  __targetTLP__(int base, n) __targetILP__(int v) out[base + v] *= 2;
}

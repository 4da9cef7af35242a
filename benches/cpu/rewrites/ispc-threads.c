/* Gives each OpenMP thread its share of an ISPC kernel. */
#include <omp.h>

#include "table.h"

#define STEP(name, before)                                                                     \
  void ispc_##name(void *out, const void *in, const struct Parameters *, int part, int parts); \
  void step_##name(void *out, const void *in) {                                                \
    before;                                                                                    \
    _Pragma("omp parallel") ispc_##name(out, in, &parameters, omp_get_thread_num(), omp_get_num_threads()); \
  }

STEP(scale, ) STEP(triad, ) STEP(gradient, ) STEP(propagate, ) STEP(collide, ) STEP(tensor, )
STEP(wave, ) STEP(smooth, ) STEP(d2q9, ) STEP(periodic, ) STEP(limiter, ) STEP(life, )
STEP(traction, ) STEP(euler, ) STEP(su3, ) STEP(reaction, ) STEP(spectrum, )
STEP(sparse, make_ell_columns())

double ispc_energy(void *out, const void *in, const struct Parameters *, int part, int parts);

void step_energy(void *out, const void *in) {
  double total = 0.0;
#pragma omp parallel reduction(+ : total)
  total += ispc_energy(out, in, &parameters, omp_get_thread_num(), omp_get_num_threads());
  *(double *)out = total;
}

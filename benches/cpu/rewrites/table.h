/* The kernels of both sets in benches/lattice. Each rewrite defines step_NAME for all of them. */
#include "kernels.h"
#include "parameters.h"

#define EACH_KERNEL(X)                                                                                       \
  X(scale, 8, 0, 3) X(triad, 8, 2, 1) X(gradient, 8, 1, 4) X(propagate, 8, 19, 19) X(collide, 8, 0, 19)      \
  X(tensor, 8, 5, 9) X(wave, 4, 3, 1) X(smooth, 8, 1, 1) X(d2q9, 8, 9, 9) X(periodic, 8, 1, 1)               \
  X(limiter, 8, 2, 1) X(life, 4, 1, 1) X(traction, 8, 12, 3) X(euler, 8, 5, 5) X(su3, 4, 24, 6)              \
  X(sparse, 8, 8, 1) X(reaction, 8, 2, 2) X(spectrum, 8, 12, 2) X(energy, 8, 4, 1)

#define DECLARE_STEP(name, ...) void step_##name(void *out, const void *in);
EACH_KERNEL(DECLARE_STEP)

extern struct Parameters parameters;

/* Sets parameters.ell_column, if this lattice has none yet. */
void make_ell_columns(void);

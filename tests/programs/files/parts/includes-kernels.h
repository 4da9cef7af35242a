#include "kernels.h"

static inline void launch_from_the_header(double *out, int n) { doubles __targetLaunch__(n)(out, n); }

/* Private variables are passed on, copied while partly set, and measured. */
#include "../parts/common.h"

// innocent: ok
// builds: W0302
typedef struct { double x, y; } pair;
__targetConst__ pair t_half;
__targetConst__ double t_weights[2];

__target__ double first(pair p) { return p.x; }
__target__ double sum(const double *first, const double *end) { return first == end ? 0 : end[-1] + sum(first, end - 1); }

__targetEntry__ void use(double *x, const double *weights, int length) {
  __targetTLPNoStride__(int i, N) {
    const double fixed[] = {1, 2, 3};
    double varying[length], twin[sizeof fixed / sizeof *fixed] = {1}, own[2] = {sizeof own, 1};
    unsigned char bytes[3] = {0xd9, 0xd9, 0xd9}, *byte = bytes;
    pair p, half = t_half;
    p.x = half.x;
    const pair q = p;
    for (int k = 0; k < length; k++) varying[k] = weights[k];
    x[i] = first(q) + sum(fixed, fixed + 3) + sum(varying, varying + length) + sum(own, own + 2) + twin[0] + byte[2];
  }
}

int main(void) {
  double *t_x, *weights;
  targetMalloc((void **)&t_x, N * sizeof *t_x);
  copyConstToTarget(&t_half.x, &(double){1}, sizeof(double));
  copyConstToTarget(t_weights, (double[]){2, 3}, sizeof t_weights);
  targetConstAddress((void **)&weights, t_weights);
  use __targetLaunch__(N)(t_x, weights, 2);
  if (targetDoubleSum(t_x, N) == N * (1 + 6 + 5 + 17 + 1 + 0xd9)) puts("ok");
  targetFree(t_x);
}

/* Each chunk starts from the values that the entry's variables had before the TLP. */
#include "../check.h"
#include "targetDP.h"
#define N 4099

typedef struct { int count; double weights[40]; } large_t;
typedef struct { int low, high; } small_t;

__target__ static void bump(int *value, int by) { *value += by; }

__targetEntry__ void scalars_and_parameters(int *out, int parameter, small_t small) {
  int scalar = 10, bumped = 20, late;
  late = out[N];
  __targetTLPNoStride__(int i, N) {
    scalar += i, parameter *= 2, small.high += small.low, late++;
    bump(&bumped, 1);
    out += i;
    *out = scalar + parameter + small.high + bumped + late;
  }
}

__targetEntry__ void aggregates(int *out, large_t large) {
  int array[4] = {1, 2, 3, 4}, grid[2][2], read_only[3];
  for (int k = 0; k < 4; k++) grid[k / 2][k % 2] = 10 * k;
  for (int k = 0; k < 3; k++) read_only[k] = 100 * k;
  __targetTLPNoStride__(int i, N) {
    array[i % 4] = 0, grid[1][1] += 1, large.weights[i % 40] += 2, large.count--;
    out[i] = array[0] + array[1] + array[2] + array[3] + grid[1][1] + read_only[i % 3] + large.weights[39] + large.count;
  }
}

__targetEntry__ void pointers_to_privates(int *out, int choice) {
  int first[2] = {1, 2}, second[2] = {3, 4}, scalar = 5;
  int *chosen = choice ? second : first, *last = first + 1, *to_scalar = &scalar;
  __targetTLPNoStride__(int i, N) {
    chosen[1] += i, last[-1] += 10, scalar += 100;
    out[i] = first[0] + 2 * second[1] + *to_scalar + (last - first);
  }
}

__targetEntry__ void changed_index_and_extent(int *out, int n) {
  int i, evaluations = 0;
  __targetTLPNoStride__(i, (evaluations++, n--)) {
    out[i] = n + evaluations;
    i += 5, n = 0;
  }
}

__targetEntry__ void between_regions(int *out) {
  int step = 1, scratch;
  __targetTLPNoStride__(int i, N) out[i] = scratch = step;
  step += out[N - 1], scratch = 5;
  __targetTLPNoStride__(int i, N) out[i] += step * scratch++;
}

#define EACH_IS(want) \
  targetSynchronize(); \
  for (int i = 0; i < N; i++) CHECK(out[i] == (want))

int main(void) {
  int *out;
  targetCallocUnified((void **)&out, (N + 1) * sizeof *out);
  out[N] = 1000;
  scalars_and_parameters __targetLaunch__(N)(out, 3, (small_t){1, 2});
  EACH_IS(10 + i + 6 + 3 + 21 + 1001);
  aggregates __targetLaunch__(N)(out, (large_t){8, {[39] = 50}});
  EACH_IS(10 - (i % 4 + 1) + 31 + 100 * (i % 3) + (i % 40 == 39 ? 52 : 50) + 7);
  pointers_to_privates __targetLaunch__(N)(out, 1);
  EACH_IS(11 + 2 * (4 + i) + 105 + 1);
  changed_index_and_extent __targetLaunch__(N)(out, N);
  EACH_IS(N);
  between_regions __targetLaunch__(N)(out);
  EACH_IS(11);
  return PASS();
}

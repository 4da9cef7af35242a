/* A launch stands wherever a call can, and converts its arguments as a call does. */
#include "../check.h"
#include "targetDP.h"
#define LAUNCH(kernel, ...) kernel __targetLaunch__(3)(__VA_ARGS__)

typedef struct { int x, y; } pair_t;
typedef void entry_t(double *, double);
__targetEntry__ entry_t add;
__target__ int t_calls;

void add(double *sums, double term) { __targetTLP__(int base, 3) __targetILP__(int v) sums[base + v] += term; }

__targetEntry__ void convert(double *sums, char narrow, float real, _Bool flag, const void *none, pair_t pair) {
  __targetTLPNoStride__(int i, 3) sums[i] = narrow + real + flag + !none + pair.x * pair.y;
}

__targetEntry__ void count(void) { t_calls++; }

static entry_t *chosen(int *calls) { return ++*calls, add; }

static void returns_a_launch(double *sums) { return add __targetLaunch__(3)(sums, 1); }

int main(void) {
  struct { entry_t *entries[2]; } table = {{0, add}}, *pointer = &table;
  entry_t *entry = add;
  int calls = 0, extents = 0, large = 258, k;
  double *sums;
  targetCallocUnified((void **)&sums, 3 * sizeof *sums);

  if (!calls) add __targetLaunch__(3)(sums, 1); else add __targetLaunch__(3)(sums, 100);
  for (add __targetLaunch__(0)(sums, 1), k = 0; k < 2; add __targetLaunch__(-1)(sums, 1)) k++;
  do add __targetLaunch__(++extents)(sums, 1); while (0);
  switch (k) case 2: add
      __targetLaunchNoStride__ /* between */ ((size_t)1 << 20)
      (sums, 1);
  k ? add __targetLaunch__(3)(sums, 1) : (void)0;
  (void)add __targetLaunch__(sizeof(int[3]))(sums, 1);
  entry __targetLaunch__(3)(sums, 1);
  if (k) (*entry) __targetLaunch__(3)(sums, 1);
  pointer->entries[k - 1] __targetLaunch__(3)(sums, 1);
  chosen(&calls) __targetLaunch__(3)(sums, 1);
  (k ? add : 0) __targetLaunch__((pair_t){3, 4}.x)(sums, 1);
  k = ({ LAUNCH(add, sums, 1); 5; });
  returns_a_launch(sums);
  targetSynchronize();
  CHECK(sums[0] == 15 && sums[2] == 15 && calls == 1 && extents == 1 && k == 5);

  convert __targetLaunch__(3)(sums, large, 1, sums[0] / 100, 0, (pair_t){3, 4});
  count __targetLaunch__(1000)();
  count __targetLaunch__(0)();
  copyConstFromTarget(&calls, &t_calls, sizeof calls);
  CHECK(sums[1] == 17 && calls == 2);
  return PASS();
}

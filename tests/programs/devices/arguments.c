/* What a launch on all devices takes: any kind of argument, an entry from another file, and constants. */
// devices: 1 2 3 5
// with: parts/scaled.c
#include "../check.h"
#include "parts/scaled.h"
#include "targetDP.h"

enum { ROWS = 11, COLUMNS = 3, COUNT = ROWS * COLUMNS };
static __targetConst__ double t_early[2], t_late;

__targetEntry__ void nothing(void) {}

/* Its two TLPs need a frame on each GPU. */
__targetEntry__ static void fill(int columns, double rows[][COLUMNS], const void *unused, double *sums, const short count) {
  double first = t_early[0] + (unused != NULL);
  __targetTLPNoStride__(int i, count * columns) rows[i / columns][i % columns] = first + t_early[1] * (i % columns);
  first += t_late;
  __targetTLPNoStride__(int row, count) sums[row] = first + rows[row][0] + rows[row][columns - 1];
}

__targetEntry__ void sign(int *shared, int rank) {
  __targetTLPNoStride__(int i, 1) shared[rank + i] = rank + 1;
}

#define SCALE(array, ...) scale __targetLaunchAll__(group)(array, targetPartLength(array), (factors){__VA_ARGS__})

int main(void) {
  const double early[] = {1, 10}, late = 100;
  /* One constant is set before the other devices are in use, and one after. */
  copyConstToTarget(t_early, early, sizeof early);
  const targetGroup_t group = targetGroupCreate(0, NULL);
  const targetSegmented_t rows = targetSplitBlocks(group, COUNT, sizeof(double), COLUMNS);
  const targetSegmented_t sums = targetSplit(group, ROWS, sizeof(double));
  const int last = targetDeviceCount() - 1;
  targetSetDevice(last);
  copyConstToTarget(&t_late, &late, sizeof late);

  int calls = 0, *shared;
  nothing __targetLaunchAll__(group)();
  fill __targetLaunchAll__(group)((calls++, COLUMNS), rows,
                                  0, sums, (short)targetPartLength(sums));
  CHECK(calls == targetGroupSize(group) && targetGetDevice() == last);
  if (calls > 0) scale __targetLaunchAll__(group)(targetPart(sums), targetPartLength(sums), (factors){2, 1});
  else nothing __targetLaunchAll__(group)();
  SCALE(rows, 1, 0.5);

  double host[COUNT];
  targetGather(host, rows);
  for (int i = 0; i < COUNT; i++) CHECK(host[i] == 1.5 + 10 * (i % COLUMNS));
  targetGather(host, sums);
  for (int i = 0; i < ROWS; i++) CHECK(host[i] == 2 * (101 + 1 + 21) + 1);

  targetCallocUnified((void **)&shared, sizeof(int) * calls);
  sign __targetLaunchAll__(group)(shared, targetPartRank(sums));
  targetSynchronize();
  for (int rank = 0; rank < calls; rank++) CHECK(shared[rank] == rank + 1);
  targetFree(shared);
  targetSegmentedFree(rows);
  targetSegmentedFree(sums);
  targetGroupFree(group);
  return PASS();
}

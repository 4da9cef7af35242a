/* Reductions, whose bits do not depend on the devices, and the calls for clones. */
// devices: 1 2 3 5
#include <limits.h>

#include "../check.h"
#include "targetDP.h"

enum { MOST = 70001 };
static double reals[MOST];
static float floats[MOST];
static int ints[MOST];

static void reduce(targetGroup_t group, int count, int block) {
  const targetSegmented_t t_reals = targetSplitHalo(group, count, sizeof(double), block, 2, 1);
  const targetSegmented_t t_floats = targetSplitBlocks(group, count, sizeof(float), block);
  const targetSegmented_t t_ints = count % 2 ? targetSplit(group, count, sizeof(int)) : targetClone(group, count, sizeof(int));
  long double sum = 0;
  double least = INFINITY, most = -INFINITY;
  int int_sum = 0, int_least = INT_MAX, int_most = INT_MIN;
  for (int i = 0; i < count; i++) {
    ints[i] = (i * 7919 + 13) % 2001 - 1000;
    reals[i] = floats[i] = (float)ints[i] / (float)(i % 97 + 3) * (i % 5 ? 1e-6f : 1);
    sum += reals[i], least = fmin(least, reals[i]), most = fmax(most, reals[i]);
    int_sum += ints[i];
    if (ints[i] < int_least) int_least = ints[i];
    if (ints[i] > int_most) int_most = ints[i];
  }
  targetScatter(t_reals, reals);
  targetScatter(t_floats, floats);
  targetScatter(t_ints, ints);
  CHECK_NEAR(targetDoubleReduce(t_reals, TARGETDP_SUM), (double)sum, 1e-11);
  CHECK_NEAR(targetFloatReduce(t_floats, TARGETDP_SUM), (double)sum, 1e-6);
  CHECK(targetDoubleReduce(t_reals, TARGETDP_MIN) == least && targetDoubleReduce(t_reals, TARGETDP_MAX) == most);
  CHECK(targetFloatReduce(t_floats, TARGETDP_MIN) == least && targetFloatReduce(t_floats, TARGETDP_MAX) == most);
  CHECK(targetIntReduce(t_ints, TARGETDP_SUM) == int_sum);
  CHECK(targetIntReduce(t_ints, TARGETDP_MIN) == int_least && targetIntReduce(t_ints, TARGETDP_MAX) == int_most);
  printf("checksum %a\n", targetDoubleReduce(t_reals, TARGETDP_SUM));
  if (count > 0) {
    reals[count - 1] = NAN;
    targetScatter(t_reals, reals);
    CHECK(isnan(targetDoubleReduce(t_reals, TARGETDP_MIN)));
  }
  targetSegmentedFree(t_reals);
  targetSegmentedFree(t_floats);
  targetSegmentedFree(t_ints);
}

static void reduce_fields(targetGroup_t group) {
  const targetSegmented_t t_ints = targetSplitFields(group, 20000, sizeof(int), 10, 3, 0, 3);
  for (int i = 0; i < 60000; i++) ints[i] = i;
  targetScatter(t_ints, ints);
  CHECK(targetIntReduce(t_ints, TARGETDP_SUM) == 30000 * 59999 && targetIntReduce(t_ints, TARGETDP_MAX) == 59999);
  targetSegmentedFree(t_ints);
}

__targetEntry__ void mark(double *real, int *integer, int count, int rank) {
  __targetTLPNoStride__(int i, count) real[i] = integer[i] = (rank + 1) * (i % 2 ? i : -i);
}

static void check_clones(targetGroup_t group, targetSegmented_t real, targetSegmented_t integer, int count, int odd, int even) {
  for (int rank = 0; rank < targetGroupSize(group); rank++) {
    targetSetDevice(targetGroupDevice(group, rank));
    copyFromTarget(reals, targetPart(real), sizeof(double) * count);
    copyFromTarget(ints, targetPart(integer), sizeof(int) * count);
    for (int i = 0; i < count; i++) CHECK(ints[i] == (i % 2 ? odd * i : even * -i) && reals[i] == ints[i]);
  }
}

static void combine_clones(targetGroup_t group, int count) {
  const targetSegmented_t real = targetClone(group, count, sizeof(double)), integer = targetClone(group, count, sizeof(int));
  const int ranks = targetGroupSize(group), all = ranks * (ranks + 1) / 2;
  const int cases[][3] = {{TARGETDP_SUM, all, all}, {TARGETDP_MIN, 1, ranks}, {TARGETDP_MAX, ranks, 1}};
  for (int n = 0; n < 3; n++) {
    mark __targetLaunchAll__(group)(real, integer, count, targetPartRank(real));
    targetDoubleAllReduce(real, cases[n][0]);
    targetIntAllReduce(integer, cases[n][0]);
    check_clones(group, real, integer, count, cases[n][1], cases[n][2]);
  }
  mark __targetLaunchAll__(group)(real, integer, count, targetPartRank(real));
  targetBroadcast(real, ranks - 1);
  targetBroadcast(integer, ranks - 1);
  check_clones(group, real, integer, count, ranks, ranks);
  targetSegmentedFree(real);
  targetSegmentedFree(integer);
}

int main(void) {
  const targetGroup_t group = targetGroupCreate(0, NULL);
  const int sizes[][2] = {{0, 1}, {1, 1}, {3, 2}, {8193, 1}, {16384, 8192}, {24577, 4096}, {MOST, 1}};
  for (size_t n = 0; n < sizeof sizes / sizeof *sizes; n++) reduce(group, sizes[n][0], sizes[n][1]);
  reduce_fields(group);
  combine_clones(group, 0);
  combine_clones(group, 2);
  combine_clones(group, 17001);
  targetGroupFree(group);
  return PASS();
}

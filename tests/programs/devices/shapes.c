/* Arrays of random shapes keep their elements through scatters, exchanges, copies and gathers. */
// devices: 1 2 3 5
#include "../check.h"
#include "targetDP.h"

enum { CASES = 120, MOST = 40, MOST_FIELDS = 3, MOST_HALO = 9 };

typedef struct {
  int count, block, halo, is_periodic, fields;
} shape;

static int below(int limit) {
  static unsigned state = 2024;
  return (int)((state = state * 1664525u + 1013904223u) >> 8) % limit;
}

__targetEntry__ void number(int *part, int length, int offset, int stride, int fields, int base) {
  __targetTLPNoStride__(int i, length) {
    for (int field = 0; field < fields; field++) part[field * stride + i] = base + 100 * field + offset + i;
  }
}

static targetSegmented_t split(targetGroup_t group, shape it) {
  return targetSplitFields(group, it.count, sizeof(int), it.block, it.halo, it.is_periodic, it.fields);
}

/* Looks at each part by ordinary copies, with its halos. */
static void check_parts(targetGroup_t group, targetSegmented_t array, shape it, int base) {
  int next = 0, shortest = MOST, longest = 0, copy[MOST + 2 * MOST_HALO];
  for (int rank = 0; rank < targetGroupSize(group); rank++) {
    targetSetDevice(targetGroupDevice(group, rank));
    const int length = (int)targetPartLength(array), stride = (int)targetPartStride(array);
    const int *part = targetPart(array), blocks = (length + it.block - 1) / it.block;
    CHECK(targetPartRank(array) == rank && (int)targetPartOffset(array) == next && stride == length + 2 * it.halo);
    CHECK((size_t)part % 64 == 0 && (length % it.block == 0 || next + length == it.count));
    targetSetDevice(0);
    for (int field = 0; field < it.fields; field++) {
      copyFromTarget(copy, part + field * stride - it.halo, sizeof(int) * stride);
      for (int i = 0; i < stride; i++) {
        int whole = next + i - it.halo;
        if (it.is_periodic && it.count > 0) whole = (whole % it.count + it.count) % it.count;
        CHECK(copy[i] == (whole >= 0 && whole < it.count ? base + 100 * field + whole : 0));
      }
    }
    next += length;
    if (blocks < shortest) shortest = blocks;
    if (blocks > longest) longest = blocks;
  }
  CHECK(next == it.count && longest - shortest <= 1);
}

static void check_whole(targetSegmented_t array, shape it, int base) {
  int host[MOST_FIELDS * MOST + 1];
  host[it.fields * it.count] = -1;
  targetGather(host, array);
  for (int i = 0; i < it.fields * it.count; i++) CHECK(host[i] == base + 100 * (i / it.count) + i % it.count);
  CHECK(host[it.fields * it.count] == -1);
}

/* Some of the devices, from a random one downwards. */
static targetGroup_t random_group(void) {
  const int all = targetDeviceCount(), count = 1 + below(all), first = below(all);
  int devices[64];
  for (int rank = 0; rank < count; rank++) devices[rank] = (first - rank + all) % all;
  return targetGroupCreate(count, devices);
}

static void try_shape(shape it) {
  const targetGroup_t group = below(2) ? targetGroupCreate(0, NULL) : random_group(), others = random_group();
  const targetSegmented_t array = split(group, it);
  int host[MOST_FIELDS * MOST];
  for (int i = 0; i < it.fields * it.count; i++) host[i] = 1000 + 100 * (i / it.count) + i % it.count;
  targetScatter(array, host);
  check_parts(group, array, it, 1000);

  number __targetLaunchAll__(group)(array, targetPartLength(array), targetPartOffset(array), targetPartStride(array),
                                    it.fields, 2000);
  if (it.halo > 0) targetExchangeHalo(array);
  const shape other = {it.count, 1 + below(7), below(MOST_HALO), below(2), it.fields};
  const targetSegmented_t copy = split(others, other);
  targetSegmentedCopy(copy, array);
  check_parts(group, array, it, 2000);
  check_parts(others, copy, other, 2000);

  if (it.fields == 1) {
    const targetSegmented_t clones = targetClone(others, it.count, sizeof(int));
    number __targetLaunchAll__(group)(array, targetPartLength(array), targetPartOffset(array), 0, 1, 3000);
    targetSegmentedCopy(clones, array);
    /* This must not overtake the copy. */
    number __targetLaunchAll__(group)(array, targetPartLength(array), targetPartOffset(array), 0, 1, 4000);
    targetSegmentedCopy(copy, clones);
    check_whole(clones, it, 3000);
    check_whole(copy, it, 3000);
    targetSegmentedFree(clones);
  }
  check_whole(array, it, it.fields == 1 ? 4000 : 2000);
  targetGroupFree(group);
  targetGroupFree(others);
  targetSegmentedFree(array);
  targetSegmentedFree(copy);
}

int main(void) {
  for (int n = 0; n < CASES; n++) {
    const int count = n % 3 ? below(MOST) : n / 3 % 6, block = 1 + below(2) * below(7), halo = below(2) * below(MOST_HALO);
    try_shape((shape){count, block, halo, n % 2, 1 + below(2) * below(MOST_FIELDS)});
  }
  return PASS();
}

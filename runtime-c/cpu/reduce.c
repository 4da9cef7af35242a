/* Reductions on the CPU. An array is cut into blocks of a fixed size, each block is folded in a fixed
 * number of lanes, and the blocks' results are combined in pairs. Threads only decide who folds
 * which block, so they cannot change the result, and the lanes vectorise with no reassociation. */
#include <stdlib.h>

#include "common/device.h"
#include "threads.h"

enum { BLOCK = 1024, LANES = 16, BLOCKS_ON_STACK = 64 };

#define SUM(a, b) ((a) + (b))
#define MIN(a, b) ((b) < (a) ? (b) : (a))
#define MAX(a, b) ((b) > (a) ? (b) : (a))
/* A NaN in `a` stays, as every comparison with it is false. One in `b` has to be let in. */
#define MIN_OR_NAN(a, b) ((((b) < (a)) | ((b) != (b))) ? (b) : (a))
#define MAX_OR_NAN(a, b) ((((b) > (a)) | ((b) != (b))) ? (b) : (a))

/* Keeps the lanes in registers. gcc unrolls after it vectorises, and clang before. */
#ifdef __clang__
#define UNROLL_LANES _Pragma("unroll")
#else
#define UNROLL_LANES _Pragma("GCC unroll 8")
#endif

/* Folds at least one value. */
typedef tdp_total fold(const void *values, size_t count);

#define DEFINE_FOLD(name, element, accumulator, member, COMBINE) \
  static tdp_total name(const void *data, size_t count) { \
    const element *values = data; \
    accumulator total = values[0]; \
    size_t i = 1; \
    if (count >= LANES) { \
      accumulator lanes[LANES]; \
      for (int lane = 0; lane < LANES; lane++) lanes[lane] = values[lane]; \
      for (i = LANES; i + LANES <= count; i += LANES) { \
        UNROLL_LANES for (int lane = 0; lane < LANES; lane++) { \
          const accumulator value = values[i + lane]; \
          lanes[lane] = COMBINE(lanes[lane], value); \
        } \
      } \
      total = lanes[0]; \
      for (int lane = 1; lane < LANES; lane++) total = COMBINE(total, lanes[lane]); \
    } \
    for (; i < count; i++) total = COMBINE(total, values[i]); \
    return (tdp_total){.member = total}; \
  }

DEFINE_FOLD(sum_doubles, double, double, real, SUM)
DEFINE_FOLD(min_doubles, double, double, real, MIN_OR_NAN)
DEFINE_FOLD(max_doubles, double, double, real, MAX_OR_NAN)
DEFINE_FOLD(sum_floats, float, double, real, SUM)
DEFINE_FOLD(min_floats, float, float, real, MIN_OR_NAN)
DEFINE_FOLD(max_floats, float, float, real, MAX_OR_NAN)
DEFINE_FOLD(sum_ints, int, long long, integer, SUM)
DEFINE_FOLD(min_ints, int, int, integer, MIN)
DEFINE_FOLD(max_ints, int, int, integer, MAX)

static const struct {
  size_t size;
  fold *folds[3];
} elements[] = {
    [TDP_DOUBLE] = {sizeof(double), {[TDP_SUM] = sum_doubles, [TDP_MIN] = min_doubles, [TDP_MAX] = max_doubles}},
    [TDP_FLOAT] = {sizeof(float), {[TDP_SUM] = sum_floats, [TDP_MIN] = min_floats, [TDP_MAX] = max_floats}},
    [TDP_INT] = {sizeof(int), {[TDP_SUM] = sum_ints, [TDP_MIN] = min_ints, [TDP_MAX] = max_ints}},
};

typedef struct {
  fold *fold_block;
  const char *values;
  size_t count, size;
  tdp_total *totals;
} block_job;

static void fold_blocks(const void *data, size_t first, size_t end) {
  const block_job *job = data;
  for (size_t block = first; block < end; block++) {
    const size_t start = block * BLOCK, left = job->count - start;
    job->totals[block] = job->fold_block(job->values + start * job->size, left < BLOCK ? left : BLOCK);
  }
}

/* Combines in pairs, so that a sum's rounding error grows only with the logarithm of the count. */
static tdp_total combine(tdp_reduction reduction, const tdp_total *totals, size_t count) {
  if (count == 1) return totals[0];
  const tdp_total a = combine(reduction, totals, count / 2);
  const tdp_total b = combine(reduction, totals + count / 2, count - count / 2);
  if (reduction == TDP_MIN) return (tdp_total){MIN_OR_NAN(a.real, b.real), MIN(a.integer, b.integer)};
  if (reduction == TDP_MAX) return (tdp_total){MAX_OR_NAN(a.real, b.real), MAX(a.integer, b.integer)};
  return (tdp_total){a.real + b.real, a.integer + b.integer};
}

tdp_total tdp_device_reduce(const tdp_call *call, tdp_reduction reduction, tdp_element element, const void *target,
                            size_t count) {
  const size_t blocks = (count + BLOCK - 1) / BLOCK, size = elements[element].size;
  tdp_total few[BLOCKS_ON_STACK];
  tdp_total *totals = blocks <= BLOCKS_ON_STACK ? few : tdp_resize(call, NULL, blocks * sizeof *totals);
  const block_job job = {elements[element].folds[reduction], target, count, size, totals};
  tdp_share_out_after_kernel(fold_blocks, &job, blocks, BLOCK * size);
  const tdp_total total = combine(reduction, totals, blocks);
  if (totals != few) free(totals);
  return total;
}

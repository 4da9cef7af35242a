/* Workers' results are combined as a loop would, for each operator, type and shape. */
// unchecked: it knows how many workers each target gives
#include "parts/lowered.h"

#define ANY(a, b) (op == TDP_ADD ? a + b : op == TDP_MULTIPLY ? a * b : op == TDP_AND ? a && b : a || b)
#define ORDERED(a, b) (op == TDP_LEAST ? (b < a ? b : a) : op == TDP_MOST ? (b > a ? b : a) : ANY(a, b))
#define INTEGER(a, b) (op == TDP_BIT_AND ? a & b : op == TDP_BIT_OR ? a | b : op == TDP_BIT_XOR ? a ^ b : ORDERED(a, b))

/* Every order gives the same exact result, and most values leave a product or a conjunction undecided. */
static int sample(int op, long workers) {
  if (op == TDP_MULTIPLY) return random_below(2) ? 1 : -1;
  if (op == TDP_ADD || op == TDP_BIT_XOR || random_below(workers) == 0) return (int)random_below(7) - 3;
  return op == TDP_AND || op == TDP_BIT_AND ? -1 : 0;
}

#define DEFINE_CHECK(name, type, kind, COMBINE) \
  static void name(int op, long workers, long length) { \
    const size_t row = length * sizeof(type); \
    type *values = malloc((workers + 1) * row), *results = malloc(row); \
    for (long i = 0; i < (workers + 1) * length; i++) values[i] = sample(op, workers); \
    type *device = tdp_temporary((workers + 1) * row), scalar = values[0]; \
    copyToTarget(device, values, (workers + 1) * row); \
    if (length == 1) tdp_combine(&scalar, device + 1, workers, op, kind, sizeof(type)); \
    tdp_combine_arrays(device, device + length, workers, length, op, kind, sizeof(type)); \
    copyFromTarget(results, device, row); \
    tdp_release(device); \
    for (long i = length; i < (workers + 1) * length; i++) \
      values[i % length] = COMBINE(values[i % length], values[i]); \
    for (long i = 0; i < length; i++) CHECK(results[i] == values[i]); \
    CHECK(length > 1 || scalar == values[0]); \
    free(values); \
    free(results); \
  }

#pragma GCC diagnostic ignored "-Wint-in-bool-context"
#pragma GCC diagnostic ignored "-Wsign-compare"
DEFINE_CHECK(check_signed_char, signed char, TDP_SIGNED, INTEGER)
DEFINE_CHECK(check_unsigned_short, unsigned short, TDP_UNSIGNED, INTEGER)
DEFINE_CHECK(check_int, int, TDP_SIGNED, INTEGER)
DEFINE_CHECK(check_unsigned_long, unsigned long, TDP_UNSIGNED, INTEGER)
DEFINE_CHECK(check_bool, _Bool, TDP_BOOLEAN, INTEGER)
DEFINE_CHECK(check_float, float, TDP_REAL, ORDERED)
DEFINE_CHECK(check_double, double, TDP_REAL, ORDERED)
DEFINE_CHECK(check_long_double, long double, TDP_REAL, ORDERED)
DEFINE_CHECK(check_complex, double _Complex, TDP_COMPLEX, ANY)

static void check_all(long workers, long length) {
  for (int op = TDP_ADD; op <= TDP_OR; op++) {
    check_signed_char(op, workers, length);
    check_unsigned_short(op, workers, length);
    check_int(op, workers, length);
    check_unsigned_long(op, workers, length);
    check_bool(op, workers, length);
    if (op >= TDP_BIT_AND && op <= TDP_BIT_XOR) continue;
    check_float(op, workers, length);
    check_double(op, workers, length);
    check_long_double(op, workers, length);
    if (op != TDP_LEAST && op != TDP_MOST) check_complex(op, workers, length);
  }
}

static void check_lending(void) {
  int outer = 1, inner = 2;
  void *lent_outer = tdp_lend(&outer, sizeof outer), *lent_inner = tdp_lend(&inner, sizeof inner);
  CHECK((size_t)tdp_temporary(1) % 64 == 0);
  poke(lent_inner, 0, peek(lent_outer, 0) + 10);
  tdp_take_back(&inner, lent_inner, sizeof inner);
  tdp_take_back(&outer, lent_outer, sizeof outer);
  CHECK(outer == 1 && inner == 11);
}

int main(void) {
  static const long shapes[][2] = {{1, 1}, {3, 1}, {513, 1}, {5001, 1}, {1, 700}, {3, 45}, {70, 33}, {1100, 3}};
  for (size_t i = 0; i < LENGTH(shapes); i++) check_all(shapes[i][0], shapes[i][1]);
  check_double(TDP_ADD, 300001, 1);
  check_int(TDP_ADD, 2, 100001);
  check_lending();
  CHECK(tdp_worker_count(0, 0, 0) == 1 && tdp_worker_count(3, 0, 8) <= 3);
  CHECK(tdp_worker_count(1000000, 0, (size_t)1 << 31) == 1);
  CHECK(has_separate_memory() ? tdp_worker_count(1000, 1, 8) == 768 : tdp_worker_count(1000, 1, 8) == 1);
  return pass();
}

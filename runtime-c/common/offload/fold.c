/* Reduction operators on the host, for each type of number. */
#include <stdint.h>

#include "target.h"

#define ANY_NUMBER(a, b) (operation == TDP_AND ? a && b : a || b)
#define COMPLEX(a, b) (operation == TDP_ADD ? a + b : operation == TDP_MULTIPLY ? a * b : ANY_NUMBER(a, b))
#define ORDERED(a, b, OTHERS) \
  (operation == TDP_LEAST ? (b < a ? b : a) : operation == TDP_MOST ? (b > a ? b : a) : OTHERS(a, b))
#define REAL(a, b) ORDERED(a, b, COMPLEX)

/* Unsigned, because a partial result may overflow where the whole does not. */
static inline uint64_t combine_bits(int operation, uint64_t a, uint64_t b) {
  if (operation == TDP_BIT_AND) return a & b;
  if (operation == TDP_BIT_OR) return a | b;
  return operation == TDP_BIT_XOR ? a ^ b : COMPLEX(a, b);
}

#define BITS(a, b) ((__typeof__(a))combine_bits(operation, (uint64_t)a, (uint64_t)b))
#define INTEGER(a, b) ORDERED(a, b, BITS)

typedef void fold(int operation, void *result, const void *partials, size_t length);

#define DEFINE_FOLD(name, type, COMBINE) \
  static void name(int operation, void *result, const void *partials, size_t length) { \
    for (size_t i = 0; i < length; i++) { \
      const type a = ((type *)result)[i], b = ((const type *)partials)[i]; \
      ((type *)result)[i] = COMBINE(a, b); \
    } \
  }

#define EACH_TYPE(X) \
  X(fold_int8, int8_t, TDP_SIGNED, INTEGER) \
  X(fold_int16, int16_t, TDP_SIGNED, INTEGER) \
  X(fold_int32, int32_t, TDP_SIGNED, INTEGER) \
  X(fold_int64, int64_t, TDP_SIGNED, INTEGER) \
  X(fold_uint8, uint8_t, TDP_UNSIGNED, INTEGER) \
  X(fold_uint16, uint16_t, TDP_UNSIGNED, INTEGER) \
  X(fold_uint32, uint32_t, TDP_UNSIGNED, INTEGER) \
  X(fold_uint64, uint64_t, TDP_UNSIGNED, INTEGER) \
  X(fold_bool, bool, TDP_BOOLEAN, INTEGER) \
  X(fold_float, float, TDP_REAL, REAL) \
  X(fold_double, double, TDP_REAL, REAL) \
  X(fold_long_double, long double, TDP_REAL, REAL) \
  X(fold_complex_float, float _Complex, TDP_COMPLEX, COMPLEX) \
  X(fold_complex_double, double _Complex, TDP_COMPLEX, COMPLEX) \
  X(fold_complex_long_double, long double _Complex, TDP_COMPLEX, COMPLEX)

#define DEFINE(name, type, kind, COMBINE) DEFINE_FOLD(name, type, COMBINE)
EACH_TYPE(DEFINE)

static fold *fold_for(const tdp_call *call, tdp_combiner combiner) {
#define CHOOSE(name, type, its_kind, COMBINE) \
  if (combiner.kind == its_kind && combiner.size == sizeof(type)) return name;
  EACH_TYPE(CHOOSE)
  tdp_fail(call, "a reduction of numbers of %zu bytes is not supported", combiner.size);
}

void tdp_fold(const tdp_call *call, tdp_combiner combiner, void *result, const void *partials, size_t workers,
              size_t length, size_t pitch) {
  fold *fold_worker = fold_for(call, combiner);
  for (size_t worker = 0; worker < workers; worker++)
    fold_worker(combiner.operation, result, (const char *)partials + worker * pitch * combiner.size, length);
}

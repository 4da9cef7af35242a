/* What vectorised kernels use: GNU C's vectors, and the AVX2 instructions that those cannot spell.
 * User code does not include this file. --emit copies the declarations that a program uses. */
#ifndef TDP_VECTORS_H
#define TDP_VECTORS_H
#pragma GCC system_header
#include "walk.h"

/* An integer or an address that all lanes share, extended to 64 bits. Its arithmetic cannot overflow. */
typedef unsigned long tdp_word;

typedef double tdp_f64x4 __attribute__((__vector_size__(32)));
typedef double tdp_f64x8 __attribute__((__vector_size__(64)));
typedef float tdp_f32x4 __attribute__((__vector_size__(16)));
typedef float tdp_f32x8 __attribute__((__vector_size__(32)));
typedef long long tdp_i64x4 __attribute__((__vector_size__(32)));
typedef unsigned long long tdp_u64x4 __attribute__((__vector_size__(32)));
typedef int tdp_i32x4 __attribute__((__vector_size__(16)));
typedef int tdp_i32x8 __attribute__((__vector_size__(32)));
typedef unsigned tdp_u32x4 __attribute__((__vector_size__(16)));
typedef unsigned tdp_u32x8 __attribute__((__vector_size__(32)));
typedef short tdp_i16x4 __attribute__((__vector_size__(8)));
typedef short tdp_i16x8 __attribute__((__vector_size__(16)));
typedef signed char tdp_i8x4 __attribute__((__vector_size__(4)));
typedef signed char tdp_i8x8 __attribute__((__vector_size__(8)));

/* The object at an address, whatever its alignment and whatever else it is accessed as. */
#define TDP_AT(type, address) \
  (((struct __attribute__((__packed__, __may_alias__)) { type tdp_value; } *)(address))->tdp_value)

#define TDP_ALL4(type, value) ((type){value, value, value, value})
#define TDP_ALL8(type, value) ((type){value, value, value, value, value, value, value, value})

#ifdef __AVX2__
#define TDP_VECTOR_ISA
#else
#define TDP_VECTOR_ISA __attribute__((target("avx2,fma")))
#endif

#define TDP_FOR_VECTORS static __attribute__((__noinline__)) TDP_VECTOR_ISA

/* Without inner loops, one index serves all arrays better than a pointer for each, and scheduling
 * interleaves the long chains. */
#define TDP_STRAIGHT TDP_AT_LEVEL("O2,no-tree-vectorize,no-ivopts,schedule-insns,sched-pressure")
#define TDP_LOOPING TDP_AT_LEVEL("O2,no-tree-vectorize,no-delete-null-pointer-checks")

#define TDP_VECTOR_INLINE TDP_ALWAYS_INLINE TDP_VECTOR_ISA

/* A helper's form for four sites takes a vector for each argument, and then one for the result. The linker
 * gathers the helpers' entries in one section, whose name has this format's version. */
typedef int tdp_helper(void *slots);
typedef struct { tdp_word function, is_stateless; const char *shapes; tdp_helper *helper; } tdp_helper_entry;

#define TDP_HELPER(entry, function, ...) \
  static tdp_helper_entry entry __attribute__((__used__, __aligned__(8), __section__("tdp_helpers_1"))) = { \
      (tdp_word)&function, __VA_ARGS__}

static __inline__ const tdp_helper_entry *tdp_find_entry(tdp_word tdp_function) {
  extern tdp_helper_entry __start_tdp_helpers_1[] __attribute__((__weak__, __visibility__("hidden")));
  extern tdp_helper_entry __stop_tdp_helpers_1[] __attribute__((__weak__, __visibility__("hidden")));
  const tdp_helper_entry *tdp_entry = __start_tdp_helpers_1;
  for (; (tdp_word)tdp_entry < (tdp_word)__stop_tdp_helpers_1; tdp_entry++)
    if (tdp_entry->function == tdp_function) return tdp_entry;
  return 0;
}

#define tdp_is_stateless(function) (tdp_find_entry(function) && tdp_find_entry(function)->is_stateless)

/* Each argument is uniform, consecutive, linear, private or anything, by its letter. Null means no such form. */
static __inline__ tdp_helper *tdp_find_helper(tdp_word tdp_function, const char *tdp_given) {
  const tdp_helper_entry *tdp_entry = tdp_find_entry(tdp_function);
  const char *tdp_own = tdp_entry ? tdp_entry->shapes : "-";
  while (*tdp_given && (*tdp_own == *tdp_given || *tdp_own == 'a' || (*tdp_own == 'l' && *tdp_given != 'a')))
    tdp_given++, tdp_own++;
  return *tdp_given || *tdp_own ? 0 : tdp_entry->helper;
}

/* AVX2 has no such conversion. Each half becomes the mantissa of a double, and their sum rounds once. */
#define TDP_FROM_64(vector, sign_bit, bias) __extension__({ \
    const tdp_u64x4 tdp_bits = (tdp_u64x4)(vector) ^ sign_bit; \
    tdp_f64x4 tdp_high = (tdp_f64x4)(tdp_bits >> 32 | 0x4530000000000000ul) - bias; \
    __asm__("" : "+x"(tdp_high)); \
    tdp_high + (tdp_f64x4)((tdp_bits & 0xfffffffful) | 0x4330000000000000ul); \
  })
#define TDP_FROM_UNSIGNED(vector) TDP_FROM_64(vector, 0, (19342813113834066795298816.0 + 4503599627370496.0))
#define TDP_FROM_SIGNED(vector) \
  TDP_FROM_64(vector, 1ul << 63, (19342813113834066795298816.0 + 9223372036854775808.0 + 4503599627370496.0))

#define TDP_FUSE(type, instruction, a, b, c) __extension__({ \
    type tdp_result = c; \
    __asm__(instruction " {%2, %1, %0|%0, %1, %2}" : "+x"(tdp_result) : "x"(a), "x"(b)); \
    tdp_result; \
  })

/* One instruction with one operand, in either assembler dialect. */
#define TDP_APPLY(type, instruction, constraint, operand) __extension__({ \
    type tdp_result; \
    __asm__(instruction " {%1, %0|%0, %1}" : "=x"(tdp_result) : constraint(operand)); \
    tdp_result; \
  })

#define TDP_ROUND(type, instruction, mode, operand) __extension__({ \
    type tdp_result; \
    __asm__(instruction " {%2, %1, %0|%0, %1, %2}" : "=x"(tdp_result) : "x"(operand), "i"(mode)); \
    tdp_result; \
  })

/* gcc 12 would convert each half of the vector by itself. */
#ifdef __clang__
#define TDP_WIDEN(type, instruction, operand) __builtin_convertvector(operand, type)
#else
#define TDP_WIDEN(type, instruction, operand) TDP_APPLY(type, instruction, "x", operand)
#endif

/* Quotients that cannot trap, since a lane that does not run may have any divisor. The first tests serve
 * periodic boundaries, and a short division is much the quicker on older processors. */
TDP_ALWAYS_INLINE tdp_word tdp_divide_unsigned(tdp_word tdp_a, tdp_word tdp_b) {
  if (tdp_a < tdp_b || !tdp_b) return 0;
  if (tdp_a - tdp_b < tdp_b) return 1;
  return (tdp_a >> 32) ? tdp_a / tdp_b : (unsigned)tdp_a / (unsigned)tdp_b;
}

TDP_ALWAYS_INLINE tdp_word tdp_divide_signed(tdp_word tdp_a, tdp_word tdp_b) {
  if ((long)(tdp_a | tdp_b) >= 0) return tdp_divide_unsigned(tdp_a, tdp_b);
  return tdp_b + 1 <= 1 ? tdp_a * tdp_b : (tdp_word)((long)tdp_a / (long)tdp_b);
}

/* A mask has all bits set in the lanes that it holds. These give a bit for each lane. */
#define TDP_BITS4(mask) __builtin_ia32_movmskpd256((tdp_f64x4)(mask))
#define TDP_BITS8(mask) __builtin_ia32_movmskps256((tdp_f32x8)(mask))

#define TDP_LAST_LANE(bits) (31 - __builtin_clz((bits) | 1))

#define TDP_SELECT_64X4(type, mask, then, otherwise) \
  ((type)__builtin_ia32_blendvpd256((tdp_f64x4)(otherwise), (tdp_f64x4)(then), (tdp_f64x4)(mask)))
#define TDP_SELECT_32X8(type, mask, then, otherwise) \
  ((type)__builtin_ia32_blendvps256((tdp_f32x8)(otherwise), (tdp_f32x8)(then), (tdp_f32x8)(mask)))
#define TDP_SELECT_32X4(type, mask, then, otherwise) \
  ((type)__builtin_ia32_blendvps((tdp_f32x4)(otherwise), (tdp_f32x4)(then), (tdp_f32x4)(mask)))

/* These touch no memory in the other lanes. On some processors a stream of masked loads is half as fast. */
#define TDP_LOAD_64X4(type, mask, address) (__builtin_expect(TDP_BITS4(mask) == 15, 1) ? TDP_AT(type, address) : \
    (type)__builtin_ia32_maskloadpd256((const tdp_f64x4 *)(address), mask))
#define TDP_LOAD_32X8(type, mask, address) (__builtin_expect(TDP_BITS8(mask) == 255, 1) ? TDP_AT(type, address) : \
    (type)__builtin_ia32_maskloadps256((const tdp_f32x8 *)(address), mask))
#define TDP_LOAD_32X4(type, mask, address) \
  (__builtin_expect(__builtin_ia32_movmskps((tdp_f32x4)(mask)) == 15, 1) ? TDP_AT(type, address) : \
   (type)__builtin_ia32_maskloadps((const tdp_f32x4 *)(address), mask))

/* A masked store is slow on some processors, so these avoid it if they can. */
TDP_VECTOR_INLINE void tdp_store_64x4(tdp_word tdp_address, tdp_i64x4 tdp_mask, int tdp_bits, tdp_f64x4 tdp_lanes) {
  if (__builtin_expect(tdp_bits == 15, 1)) TDP_AT(tdp_f64x4, tdp_address) = tdp_lanes;
  else if (tdp_bits) __builtin_ia32_maskstorepd256((tdp_f64x4 *)tdp_address, tdp_mask, tdp_lanes);
}

TDP_VECTOR_INLINE void tdp_store_32x8(tdp_word tdp_address, tdp_i32x8 tdp_mask, int tdp_bits, tdp_f32x8 tdp_lanes) {
  if (__builtin_expect(tdp_bits == 255, 1)) TDP_AT(tdp_f32x8, tdp_address) = tdp_lanes;
  else if (tdp_bits) __builtin_ia32_maskstoreps256((tdp_f32x8 *)tdp_address, tdp_mask, tdp_lanes);
}

TDP_VECTOR_INLINE void tdp_store_32x4(tdp_word tdp_address, tdp_i32x4 tdp_mask, int tdp_bits, tdp_f32x4 tdp_lanes) {
  if (__builtin_expect(tdp_bits == 15, 1)) TDP_AT(tdp_f32x4, tdp_address) = tdp_lanes;
  else if (tdp_bits) __builtin_ia32_maskstoreps((tdp_f32x4 *)tdp_address, tdp_mask, tdp_lanes);
}

/* Writes 32 aligned bytes past the caches, which saves reading their line first. */
#ifdef __clang__
#define TDP_STREAM(address, vector) __builtin_nontemporal_store((tdp_f32x8)(vector), (tdp_f32x8 *)(address))
#else
#define TDP_STREAM(address, vector) __builtin_ia32_movntps256((float *)(address), (tdp_f32x8)(vector))
#endif

#ifdef __clang__
#define TDP_MIX(type, a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#define TDP_JOIN(low, high) __builtin_shufflevector(low, high, 0, 1, 2, 3, 4, 5, 6, 7)
#else
#define TDP_MIX(type, a, b, ...) __builtin_shuffle(a, b, (type){__VA_ARGS__})
#define TDP_JOIN(low, high) __builtin_ia32_vinsertf128_ps256(__builtin_ia32_ps256_ps(low), high, 1)
#endif

/* The 16 bytes at each of two addresses, as the halves of a vector. */
#define TDP_HALVES(low, high) TDP_JOIN(TDP_AT(tdp_f32x4, low), TDP_AT(tdp_f32x4, high))

#define TDP_HALF(vector, half) __builtin_ia32_vextractf128_ps256((tdp_f32x8)(vector), half)

/* Transposes each half of the vectors, between a lane's neighbouring fields and a field's lanes. */
TDP_VECTOR_INLINE void tdp_transpose_64x4(tdp_f64x4 tdp_rows[2]) {
  const tdp_f64x4 tdp_a = tdp_rows[0], tdp_b = tdp_rows[1];
  tdp_rows[0] = TDP_MIX(tdp_i64x4, tdp_a, tdp_b, 0, 4, 2, 6);
  tdp_rows[1] = TDP_MIX(tdp_i64x4, tdp_a, tdp_b, 1, 5, 3, 7);
}

TDP_VECTOR_INLINE void tdp_transpose_32x8(tdp_f32x8 tdp_rows[4]) {
  const tdp_f32x8 tdp_a = TDP_MIX(tdp_i32x8, tdp_rows[0], tdp_rows[1], 0, 8, 1, 9, 4, 12, 5, 13);
  const tdp_f32x8 tdp_b = TDP_MIX(tdp_i32x8, tdp_rows[0], tdp_rows[1], 2, 10, 3, 11, 6, 14, 7, 15);
  const tdp_f32x8 tdp_c = TDP_MIX(tdp_i32x8, tdp_rows[2], tdp_rows[3], 0, 8, 1, 9, 4, 12, 5, 13);
  const tdp_f32x8 tdp_d = TDP_MIX(tdp_i32x8, tdp_rows[2], tdp_rows[3], 2, 10, 3, 11, 6, 14, 7, 15);
  tdp_rows[0] = TDP_MIX(tdp_i32x8, tdp_a, tdp_c, 0, 1, 8, 9, 4, 5, 12, 13);
  tdp_rows[1] = TDP_MIX(tdp_i32x8, tdp_a, tdp_c, 2, 3, 10, 11, 6, 7, 14, 15);
  tdp_rows[2] = TDP_MIX(tdp_i32x8, tdp_b, tdp_d, 0, 1, 8, 9, 4, 5, 12, 13);
  tdp_rows[3] = TDP_MIX(tdp_i32x8, tdp_b, tdp_d, 2, 3, 10, 11, 6, 7, 14, 15);
}

TDP_VECTOR_INLINE void tdp_transpose_32x4(tdp_f32x4 tdp_rows[4]) {
  const tdp_f32x4 tdp_a = TDP_MIX(tdp_i32x4, tdp_rows[0], tdp_rows[1], 0, 4, 1, 5);
  const tdp_f32x4 tdp_b = TDP_MIX(tdp_i32x4, tdp_rows[0], tdp_rows[1], 2, 6, 3, 7);
  const tdp_f32x4 tdp_c = TDP_MIX(tdp_i32x4, tdp_rows[2], tdp_rows[3], 0, 4, 1, 5);
  const tdp_f32x4 tdp_d = TDP_MIX(tdp_i32x4, tdp_rows[2], tdp_rows[3], 2, 6, 3, 7);
  tdp_rows[0] = TDP_MIX(tdp_i32x4, tdp_a, tdp_c, 0, 1, 4, 5);
  tdp_rows[1] = TDP_MIX(tdp_i32x4, tdp_a, tdp_c, 2, 3, 6, 7);
  tdp_rows[2] = TDP_MIX(tdp_i32x4, tdp_b, tdp_d, 0, 1, 4, 5);
  tdp_rows[3] = TDP_MIX(tdp_i32x4, tdp_b, tdp_d, 2, 3, 6, 7);
}

#endif

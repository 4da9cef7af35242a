/* The parts of PTX instructions that are too long to print at each use. */
#pragma once

#include "module.h"

#define ALWAYS_INLINE static inline __attribute__((always_inline))

#define DEFINE_FOR_FLOAT(type, bits, smallest_normal)                                   \
    union type##_view {                                                                 \
        type value;                                                                     \
        bits pattern;                                                                   \
    };                                                                                  \
    ALWAYS_INLINE type type##_of_bits(bits pattern) {                                   \
        return (union type##_view){.pattern = pattern}.value;                           \
    }                                                                                   \
    ALWAYS_INLINE bits bits_of_##type(type value) {                                     \
        return (union type##_view){.value = value}.pattern;                             \
    }                                                                                   \
    static inline type flush_##type(type value) {                                       \
        return value > -smallest_normal && value < smallest_normal ? value * 0 : value; \
    }                                                                                   \
    /* A number wins over a NaN unless keeps_nan, and -0 is less than +0. */            \
    static inline type min_##type(type a, type b, _Bool keeps_nan) {                    \
        if (keeps_nan ? a != a || b != b : a != a && b != b)                            \
            return type##_of_bits((bits)-1 >> 1);                                       \
        return b != b || a < b || (a == b && __builtin_signbit(a)) ? a : b;             \
    }                                                                                   \
    static inline type max_##type(type a, type b, _Bool keeps_nan) {                    \
        if (keeps_nan ? a != a || b != b : a != a && b != b)                            \
            return type##_of_bits((bits)-1 >> 1);                                       \
        return b != b || a > b || (a == b && !__builtin_signbit(a)) ? a : b;            \
    }

DEFINE_FOR_FLOAT(f32, u32, __FLT_MIN__)
DEFINE_FOR_FLOAT(f64, u64, __DBL_MIN__)

/* Single-precision arithmetic gives only one NaN, whose sign is the opposite of x86's. */
static inline f32 canonical_f32(f32 value) {
    return value == value ? value : f32_of_bits(0x7fffffff);
}

static inline f64 saturate(f64 value) {
    return value > 1 ? 1 : value > 0 ? value : 0;
}

static inline f64 upper_word(f64 value) {
    return f64_of_bits(value == value ? bits_of_f64(value) >> 32 << 32 : 0x7fffffff00000000u);
}

/* It multiplies by a reciprocal, which is zero for the largest divisors. */
static inline f32 divide_approximately(f32 a, f32 b) {
    return __builtin_fabsf(b) > 0x1p126f ? a * __builtin_copysignf(0, b) : a / b;
}

static inline u64 float_to_integer(f64 whole, s64 lowest, u64 highest, u64 for_nan) {
    if (whole != whole)
        return for_nan;
    if (whole >= (f64)highest)
        return highest;
    if (whole <= (f64)lowest)
        return (u64)lowest;
    return whole < 0 ? (u64)(s64)whole : (u64)whole;
}

static inline u64 clamp(s128 value, s128 lowest, s128 highest) {
    return (u64)(value < lowest ? lowest : value > highest ? highest : value);
}

static inline u64 keep_carry(u128 sum, u32 bits, _Bool *carry) {
    *carry = sum >> bits & 1;
    return (u64)sum;
}

static inline u32 significant_bits(u64 value) {
    return value ? 64 - (u32)__builtin_clzll(value) : 0;
}

static inline u64 reverse_bits(u64 value) {
    u64 reversed = 0;
    for (int bit = 0; bit < 64; bit++)
        reversed = reversed << 1 | (value >> bit & 1);
    return reversed;
}

static inline u64 low_bits(u32 count) {
    return count < 64 ? ((u64)1 << count) - 1 : ~(u64)0;
}

/* The value arrives extended by its own signedness, which supplies the bits past its width. */
static inline u64 extract_field(s128 value, u8 start, u8 length, _Bool is_signed) {
    u64 field = (u64)(value >> (start < 64 ? start : 64)) & low_bits(length);
    _Bool is_negative = is_signed && length > 0 && length < 64 && field >> (length - 1);
    return is_negative ? field | ~low_bits(length) : field;
}

static inline u64 insert_field(u64 field, u64 base, u8 start, u8 length) {
    if (start >= 64)
        return base;
    u64 mask = low_bits(length) << start;
    return (base & ~mask) | (field << start & mask);
}

static inline u32 permute_bytes(u32 low, u32 high, u32 selectors) {
    u32 result = 0;
    for (int position = 0; position < 4; position++, selectors >>= 4) {
        s8 byte = (s8)(((u64)high << 32 | low) >> 8 * (selectors & 7));
        result |= (u32)(u8)(selectors & 8 ? byte >> 7 : byte) << 8 * position;
    }
    return result;
}

static inline u32 look_up_bits(u32 a, u32 b, u32 c, u32 table) {
    u32 result = 0;
    for (int row = 0; row < 8; row++)
        if (table >> row & 1)
            result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
    return result;
}

static inline _Bool is_in_shared_memory(const void *place) {
    return (u64)place - (ARENA_START + BACKING_SHIFT) < SHARED_WINDOW_SIZE;
}

/* The lane that a shuffle reads, or -1 if that is out of range. The mode is its name's first letter. */
static inline s32 shuffle_source(char mode, u32 operand, u32 bounds) {
    s32 lane = executor_thread->rank % 32, distance = operand & 31;
    s32 segment_mask = bounds >> 8 & 31, segment = lane & segment_mask;
    s32 limit = segment | (s32)(bounds & 31 & ~segment_mask);
    if (mode == 'u')
        return lane - distance >= limit ? lane - distance : -1;
    s32 source = mode == 'd' ? lane + distance : mode == 'b' ? lane ^ distance : segment | (distance & ~segment_mask);
    return source <= limit ? source : -1;
}

static inline u32 lanes_holding(const struct warp_values *warp, u64 value) {
    u32 lanes = 0;
    for (int lane = 0; lane < 32; lane++)
        lanes |= (u32)(warp->values[lane] == value) << lane;
    return lanes & warp->lanes;
}

/* The values were extended by their own signedness, so one comparison serves both. */
static inline s64 reduce_warp(const struct warp_values *warp, char operation) {
    s64 total = (s64)warp->values[__builtin_ctz(warp->lanes)];
    for (u32 rest = warp->lanes; (rest &= rest - 1);) {
        s64 value = (s64)warp->values[__builtin_ctz(rest)];
        switch (operation) {
        case '+': total += value; break;
        case '<': total = value < total ? value : total; break;
        case '>': total = value > total ? value : total; break;
        case '&': total &= value; break;
        case '|': total |= value; break;
        default: total ^= value; break;
        }
    }
    return total;
}

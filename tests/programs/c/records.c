/* Structs and unions: layout, bit-fields, anonymous members, and use as values. */
#include <stddef.h>

#include "../expect.h"

typedef struct { unsigned low : 3, : 2, high : 4; int negative : 5; _Bool flag : 1; unsigned : 0, next : 31; } bits_t;
typedef struct { int kind; union { double real; struct { short x, y; }; }; } variant_t;
typedef struct { double v[3]; } vector_t;
struct __attribute__((packed)) packed { char tag; int value; };
struct aligned { char tag; _Alignas(32) double value; } ;
#pragma pack(push, 2)
struct by_pragma { char tag; long value; };
#pragma pack(pop)
struct flexible { int count; double values[]; };
struct fixed { const int id; int value; };
static const struct { int a; struct { int b; } inner; } untagged = {1, {2}};

__target__ static vector_t scaled(vector_t vector, double factor) {
  for (int k = 0; k < 3; k++) vector.v[k] *= factor;
  return vector;
}

CASE(bit_fields) {
  EACH_SITE {
    bits_t bits = {5 * one, 9, -3, 1, 7};
    EXPECT(bits.low == 5 && bits.high == 9 && bits.negative == -3 && bits.flag && bits.next == 7 && sizeof bits == 8);
    EXPECT(bits.low - 6 < 0 && -bits.next < 0 && (bits.low += 4) == 1 && (bits.negative = 17 * one) == -15);
    bits.high = 15;
    EXPECT(++bits.high == 0 && (one ? bits.low : 0) - 2 < 0 && bits.low / -1 == -1);
  }
}

CASE(unions) {
  EACH_SITE {
    union { float real; unsigned bits; unsigned char bytes[4]; } pun = {.real = one};
    variant_t point = {.kind = 1, .x = 3, .y = 4}, number = {2, {2.5}};
    EXPECT(pun.bits == 0x3f800000 && pun.bytes[3] == 0x3f && point.x * point.y == 12 && number.real == 2.5);
    union either { int whole; double real; } cast = (union either)2.5, second = {.real = 1.5};
    EXPECT(cast.real + second.real == 4);
  }
}

CASE(layouts) {
  EACH_SITE {
    struct packed packed[2] = {{1, 2}, {3, 4 * one}};
    struct aligned aligned = {1, 2};
    struct by_pragma squeezed = {1, 5};
    double storage[4] __attribute__((aligned(64))) = {0};
    struct flexible *flexible = (void *)storage;
    flexible->values[1] = 6;
    EXPECT(sizeof packed == 10 && packed[one].value == 4 && sizeof squeezed == 10 && squeezed.value == 5);
    EXPECT(sizeof aligned == 64 && _Alignof(struct aligned) == 32 && (size_t)&aligned.value % 32 == 0);
    EXPECT(storage[2] == 6 && sizeof *flexible == 8 && (size_t)storage % 64 == 0);
    EXPECT(offsetof(variant_t, y) == 10 && offsetof(vector_t, v[2]) == 16 && offsetof(vector_t, v[one]) == 8);
  }
}

CASE(values) {
  const struct fixed before = {7, 8};
  EACH_SITE {
    vector_t a = {{1, 2, 3}}, b, c;
    c = b = scaled(a, 2);
    b.v[0] = 9;
    EXPECT(a.v[0] == 1 && c.v[0] == 2 && scaled(c, 3).v[2] == 18 && (one ? b : c).v[0] == 9 && (b = a).v[1] == 2);
    struct fixed copy = before, unset;
    __typeof__(untagged.inner) inner = untagged.inner;
    unset.value = copy.id;
    EXPECT(unset.value + copy.value == 15 && inner.b == 2);
  }
}

int main(void) {
  RUN(bit_fields);
  RUN(unions);
  RUN(layouts);
  RUN(values);
  return PASS();
}

// flags: -w
/* Promotions, conversions and literals have C's types, also where C++ gives others. */
#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "../expect.h"

enum colour { RED, GREEN = 5, BLUE };
enum { NEGATIVE = -3, AFTER };

__target__ static double halve(float x) { return x / 2; }
__target__ static unsigned char low_byte(int x) { return x; }

CASE(integers) {
  EACH_SITE {
    unsigned char small = 200 * one;
    signed char negative = -100 * one;
    unsigned short wide = 65535 * one;
    unsigned u = one;
    EXPECT(small + small == 400 && (unsigned char)(small + small) == 144 && -small == -200 && ~small == -201);
    EXPECT(negative >> 2 == -25 && (unsigned char)negative == 156 && wide + 1 == 65536);
    EXPECT(!(-one < u) && -1L * one < u && -u == UINT_MAX && (u - 2) / 2 == INT_MAX);
    EXPECT(-7 * one / 2 == -3 && -7 * one % 2 == -1 && 7 % (-2 * one) == 1 && (1ull << 40) * one >> 38 == 4);
    EXPECT(low_byte(0x1234 * one) == 0x34 && (one ? -1 : u) > 0 && (int64_t)INT_MAX * 2 * one == 4294967294);
    small += 100, negative /= 2u, wide <<= 4;
    EXPECT(small == 44 && negative == -50 && wide == 65520);
    int k = 7 * one;
    k *= 0.5, k += 1.9f, k -= -0.5;
    EXPECT(k == 4);
    __int128 huge = (__int128)one << 100;
    EXPECT((int)(huge >> 99) == 2 && sizeof huge == 16);
  }
}

CASE(truth_values) {
  EACH_SITE {
    bool flag = 0.25 * one, from_pointer = verdict, wrapped = 256 * one;
    EXPECT(flag == 1 && from_pointer + wrapped == 2 && ~flag == -2);
    flag++;
    EXPECT(flag == 1 && flag-- == 1 && flag == 0 && --flag == 1);
    flag += 2;
    EXPECT(flag == 1 && sizeof(!flag) == sizeof(int) && sizeof(one && flag) == sizeof(int));
    EXPECT(sizeof(one ? flag : flag) == sizeof(int) && sizeof(true) == sizeof(int));
  }
}

CASE(reals) {
  EACH_SITE {
    float tenth = 0.1f * one, two = 2 * one;
    EXPECT(tenth != 0.1 && tenth == (float)0.1 && 16777217 * one == 16777216.f && halve(0.1 * one) == 0.05f);
    EXPECT(sqrt(two) == 1.4142135623730951 && sqrtf(two) == 1.41421354f && sizeof fabs(two) == sizeof(double));
    EXPECT(abs(-2.75 * one) == 2 && fabs(-one) / 2 == 0.5 && pow(2 * one, -1) == 0.5 && floor(one) / 2 == 0.5);
    EXPECT((int)(-2.9 * one) == -2 && (unsigned)(3e9 * one) == 3000000000u && one / 2 * 2.0 == 0);
    EXPECT(signbit(-0.0 * one) && isinf(INFINITY * one) && isnan(NAN * one) && fpclassify(tenth) == FP_NORMAL);
    EXPECT(isgreater(two, 1) && HUGE_VAL > 1e308 && fmax(one, 2.5f) == 2.5 && lround(2.5 * one) == 3);
    int exponent;
    double whole;
    EXPECT(frexp(8.0 * one, &exponent) == 0.5 && exponent == 4 && modf(2.5 * one, &whole) == 0.5 && whole == 2);
  }
}

CASE(literals) {
  EACH_SITE {
    EXPECT(010 + 0x10 + 0b10 == 26 && 0x1.8p1 == 3 && 1.e1 == 10 && .5f == 0.5 && 0xEu + 1 == 15);
    EXPECT(sizeof 2147483648 == 8 && sizeof 0x80000000 == 4 && -0x80000000 > 0 && -2147483648 < 0);
    EXPECT(sizeof 'a' == sizeof(int) && '\n' == 10 && '\101' == 'A' && '\x41' == 65 && '\'' == 39 && '\e' == 27);
    EXPECT('ab' == 0x6162 && L'é' == 0xE9 && u'€' == 0x20AC && '\xff' == (CHAR_MIN < 0 ? -1 : 255));
    EXPECT(_Generic('a', int: 1, default: 0) && _Generic(RED, int: 1, default: 0));
    EXPECT(_Generic("a", char *: 1, default: 0) && _Generic(1L + 1u, long: 1, default: 0));
  }
}

CASE(enums) {
  EACH_SITE {
    enum colour colour = 5 * one;
    colour++;
    EXPECT(colour == BLUE && AFTER == -2 && RED - 1 < 0 && colour - 7 > 0);
    colour |= 1;
    EXPECT(colour == 7);
  }
}

int main(void) {
  RUN(integers);
  RUN(truth_values);
  RUN(reals);
  RUN(literals);
  RUN(enums);
  return PASS();
}

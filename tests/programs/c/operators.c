// flags: -w
/* Each expression keeps its grouping, and its side effects, when it is printed again. */
#include "../expect.h"

#define LARGER(a, b) ({ __typeof__(a) first = (a); __auto_type second = (b); first > second ? first : second; })

__target__ static int next(int *counter) { return ++*counter; }

CASE(grouping) {
  EACH_SITE {
    int a = 7 * one, b = 3 * one, c = 2 * one, *p = &b, array[3] = {4, 5, 6}, *q = array;
    EXPECT(a - (b - c) == 6 && a - b - c == 2 && a / (b * c) == 1 && a / b * c == 4 && a % (b + c) == 2);
    EXPECT(- -a == 7 && a - -b == 10 && a + +b == 10 && -(-(-a)) == -7 && a / *p == 2 && (a & *&b) == 3);
    EXPECT((a & b == 3) == 1 && (a | b ^ c & 1) == 7 && (one << b + 1) == 16 && (a > b > c) == 0 && !(!a == 1));
    EXPECT((a ? b : c ? 8 : 9) == 3 && ((a ? 0 : c) ? 8 : 9) == 9 && (a ? b, c : 1) == 2 && (0 ?: b) == 3);
    EXPECT((a || b && 0) == 1 && ((a || b) && 0) == 0 && 1[array] == 5 && (-1)[q + 2] == 5 && (q + 1)[1] == 6);
    EXPECT(*q++ == 4);
    EXPECT((*q)++ == 5);
    EXPECT(++*q == 7);
    EXPECT(*--q == 4);
    EXPECT(a+++b == 10);
    EXPECT(a-- - --b == 6);
    EXPECT(- --a == -6);
    a = b += c = 5;
    EXPECT(a == 7 && b == 7 && c == 5 && array[(void)a, 2] == 6 && (double)a / 2 == 3.5 && (double)(a / 2) == 3);
    double big = 1e16 * one;
    EXPECT((big + 1) - big == 0 && 1 + (big - big) == 1);
  }
}

CASE(side_effects) {
  EACH_SITE {
    int count = 0, array[4] = {0};
    array[next(&count)] += 5;
    array[next(&count)]++;
    EXPECT(count == 2 && array[1] == 5 && array[2] == 1);
    !one && next(&count), one || next(&count), one ? 0 : next(&count), (void)sizeof next(&count);
    EXPECT(count == 2 && (next(&count) ?: 9) == 3 && count == 3);
    EXPECT(LARGER(next(&count), 2.5) == 4 && count == 4 && LARGER(one, 2.5) == 2.5);
    EXPECT(({ int total = 0; for (int k = 0; k < 4; k++) total += k; total; }) == 6);
    EXPECT(({ count++; 7; }) == 7 && ({ 8; }) == 8 && count == 5);
    EXPECT(({ __label__ done; int found = 1; if (one) goto done; found = 2; done: found; }) == 1);
    EXPECT(__builtin_expect(one, 0) && __builtin_popcount(7 * one) == 3 && __builtin_clz(one) == 31);
    EXPECT(__builtin_choose_expr(sizeof(int) == 4, 1, 2.5) == 1 && __builtin_types_compatible_p(int, signed));
  }
}

CASE(pointers) {
  EACH_SITE {
    double values[4] = {1, 2, 3, 4}, *end = values + 4;
    void *raw = values;
    const double *second = raw + sizeof(double);
    raw += 2 * sizeof(double);
    double *third = raw, *none = 0;
    EXPECT(*second == 2 && *third == 3 && end - second == 3 && second < end && !none && raw != second);
    EXPECT((one ? raw : second) == third && (one ? NULL : end) == none && &*end == &values[4]);
    EXPECT((char *)(&values + 1) - (char *)values == 32 && sizeof(0, values) == sizeof(double *));
    volatile int watched = one;
    watched += 2;
    EXPECT(watched++ == 3);
  }
}

int main(void) {
  RUN(grouping);
  RUN(side_effects);
  RUN(pointers);
  return PASS();
}

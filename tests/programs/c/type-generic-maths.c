/* <tgmath.h> and _Generic choose by the argument's type. */
#include <tgmath.h>

#include "../expect.h"

#define KIND(x) _Generic((x), float: 1, double: 2, int *: 3, const int *: 4, char: 5, signed char: 6, default: 7)

CASE(choices) {
  EACH_SITE {
    const float two = 2 * one;
    int array[1];
    const int fixed[1] = {0};
    EXPECT(sqrt(two) == 1.41421354f && sqrt(2 * one) == 1.4142135623730951 && pow(two, 3.0) == 8);
    EXPECT(sizeof sqrt(two) == sizeof(float) && sizeof pow(two, 2) == sizeof(double) && fabs(-two) == 2);
    EXPECT(KIND(two) == 1 && KIND(two * 1.0) == 2 && KIND(array) == 3 && KIND(fixed) == 4);
#ifndef __clang__ /* Its <tgmath.h> overloads functions, and the translator leaves the choice to it. */
    EXPECT(KIND(sqrt(two)) == 1);
#endif
    EXPECT(KIND((char)one) == 5 && KIND((signed char)one) == 6 && KIND(+(char)one) == 7);
    __typeof__(fmax(two, two)) larger = fmax(two, 0.5f);
    EXPECT(larger == 2 && sizeof larger == sizeof(float) && ldexp(two, 2) == 8);
  }
}

int main(void) {
  RUN(choices);
  return PASS();
}

// only: cpu x86_64
/* Vector types, intrinsics and inline assembly. Their headers use __target__ as an attribute. */
#include "../expect.h"
#include <immintrin.h>

typedef int four_ints __attribute__((vector_size(16)));

CASE(vectors) {
  const __m128d before = _mm_set1_pd(1.5);
  EACH_SITE {
    double out[2];
    __m128d pair = _mm_add_pd(before, _mm_set_pd(site, one));
    _mm_storeu_pd(out, _mm_shuffle_pd(pair, pair, 1));
    EXPECT(out[0] == site + 1.5 && out[1] == 2.5 && (pair * 2)[0] == 5);
    four_ints a = {1, 2, 3, site}, b = a * a + (four_ints){one};
    b[1] += 10;
    EXPECT(b[0] == 2 && b[1] == 14 && b[3] == site * site && sizeof b == 16);
  }
}

CASE(assembly) {
  int bias = 10;
  EACH_SITE {
    int sum = site;
    __asm__ volatile("addl %[bias], %0" : "+r"(sum) : [bias] "r"(bias * one) : "cc");
    asm("incl %0" : "+r"(bias));
    EXPECT(sum == site + 10 && bias == 11);
  }
}

int main(void) {
  RUN(vectors);
  RUN(assembly);
  return PASS();
}

/* C++'s and CUDA's words, and the names that generated code likes, are the user's to take. */
#include "../expect.h"

typedef struct template { int new, delete, operator; struct template *this; } class;
typedef struct { float x, y, z, w; } float4;
struct dim3 { char friend; };
enum namespace { public, private, protected, virtual };
__targetConst__ int using = 2, warpSize = 3, dim3 = 4;

__target__ static int min(int a, int b) { return a + b; }
__target__ static double norm(double x) { return x + 1; }
__target__ static double rsqrt(double x) { return x + 2; }
__target__ static int atomicAdd(int try, int catch) { return try * catch; }
__target__ static int words_chunk(int throw) { return throw + 1; }
__target__ static int template(class *typename) { return typename->new + typename->this->operator; }

CASE(words) {
  int lanes = 2, index = 3, extent = 4, chunk = 5, frame = 6, std = 7, and = 8, not = 9, true = 10, bool = 11;
  int array[2] = {1, 2}, array_before = 3;
  EACH_SITE {
    class this = {.new = 1, .operator = 2, .this = &this};
    float4 vector = {.w = 4};
    struct dim3 tag = {5};
    int gridDim = one, größe = 2, with$dollar = 3, nullptr = 4, wchar_t = 5, constexpr = virtual;
    array[0] = array_before;
    EXPECT(lanes + index + extent + chunk + frame + std + and + not + true + bool == 65 && array[0] + array[1] == 5);
    EXPECT(template(&this) == 3 && vector.w + tag.friend == 9 && using + warpSize + dim3 == 9);
    EXPECT(gridDim + größe + with$dollar + nullptr + wchar_t + constexpr == 18 && words_chunk(one) == 2);
    EXPECT(min(2, 3) == 5 && norm(one) == 2 && rsqrt(one) == 3 && atomicAdd(2, 3) == 6);
    goto export;
  export:;
  }
}

__targetEntry__ void new(int *delete, int VVL_) {
  int lanes = VVL_, lane;
  __targetTLP__(int this, 7) __targetILP__(lane) delete[this + lane] = lanes;
}

int main(void) {
  int *out;
  RUN(words);
  targetCallocUnified((void **)&out, 8 * sizeof *out);
  new __targetLaunch__(7)(out, 99);
  targetSynchronize();
  for (int i = 0; i < 8; i++) CHECK(out[i] == (i < 7 ? 99 : 0));
  return PASS();
}

/* Operations whose vector forms differ from C's at the edges, and memory that is seen as two types. The host
 * calls the same function, one site at a time. */
#include <limits.h>
#include <stdint.h>

#include "../check.h"
#include "targetDP.h"

enum { VALUES = 13, N = VALUES * VALUES, RESULTS = 24 };

typedef struct {
  int low : 5;
  unsigned high : 9;
  _Bool flag;
} packed;

/* All NaNs count as one. */
__targetHost__ __target__ static uint64_t bits(double real) {
  uint64_t result = 1;
  if (real == real) memcpy(&result, &real, sizeof result);
  return result;
}

__targetHost__ __target__ static void work(uint64_t *out, double a, double b, int64_t whole, int count) {
  union {
    float real;
    uint32_t word;
    unsigned char bytes[4];
  } pun = {.real = a == a ? (float)a : 1};
  packed fields = {.low = (int)(whole % 16), .high = (unsigned)whole, .flag = a};
  double skipped = a;
  if (b > 0) skipped += b;
  fields.high += 300;
  pun.bytes[count % 4] ^= 1;

  out[0 * N] = bits(a < b ? a : b);
  out[1 * N] = bits(!(a >= b) ? b : a);
  out[2 * N] = bits(skipped);
  out[3 * N] = bits(a * (count < 0));
  out[4 * N] = bits(-a) ^ bits(0 - b) << 1;
  out[5 * N] = bits(round(a));
  out[6 * N] = bits(floor(a)) ^ bits(ceil(b)) << 1;
  out[7 * N] = bits(fmin(a, 2)) ^ bits(fmax(-2, b)) << 1;
  out[8 * N] = bits(a / 10);
  out[9 * N] = bits((double)(uint64_t)whole);
  out[10 * N] = bits((float)whole);
  out[11 * N] = bits((double)(uint32_t)whole) ^ bits((float)(uint32_t)whole) << 1;
  out[12 * N] = a >= 0 && a < 4294967296.0 ? (uint32_t)a : 7;
  out[13 * N] = a >= 0 && a < 1.8e19 ? (uint64_t)a : 7;
  out[14 * N] = fabs(a) < 9e18 ? (int64_t)a : 7;
  out[15 * N] = whole >> count % 64;
  out[16 * N] = count < 32 ? (uint32_t)whole << count : 7;
  out[17 * N] = (uint64_t)whole * 0x9e3779b97f4a7c15u;
  out[18 * N] = whole / 8 + whole % 8 + whole / 7;
  out[19 * N] = ((uint64_t)whole < 5u) + 2 * ((uint32_t)whole > 5u) + 4 * (_Bool)whole + 8 * (a != b);
  out[20 * N] = (unsigned char)whole * (signed char)whole + (unsigned short)whole / 3;
  out[21 * N] = pun.word;
  out[22 * N] = fields.low + 100 * fields.high + 100000 * fields.flag;
  out[23 * N] = !!isnan(a) + 2 * !!isinf(a) + 4 * (a == a && signbit(a));
}

__targetEntry__ void edges(uint64_t *out, const double *a, const double *b, const int64_t *whole) {
  __targetTLP__(int base, N) __targetILP__(int v) {
    work(out + base + v, a[base + v], b[base + v], whole[base + v], base + v);
  }
}

/* A character pointer may reach anything. */
__targetEntry__ void through_bytes(uint64_t *words, unsigned char *bytes) {
  __targetTLPNoStride__(int i, N) {
    words[i] = 0x0101010101010101u;
    bytes[8 * i + i % 8] += 2;
    words[i] *= 3;
  }
}

int main(void) {
  static const double reals[VALUES] = {0.0, -0.0, NAN, INFINITY, -INFINITY, 0.49999999999999994, 2.5, -0.5, 5e-324,
                                       3e9, 1e19, -4503599627370497.0, 0.3};
  static const int64_t wholes[VALUES] = {0, -1, 256, -129, 65535, INT_MAX, INT_MIN, 1LL << 32, INT64_MAX, INT64_MIN,
                                         (1LL << 53) + 1, (1LL << 60) + (1LL << 36) + 1, INT64_MIN + 1025};
  static uint64_t want[RESULTS * N];
  uint64_t *out;
  double *a, *b;
  int64_t *whole;
  targetMallocUnified((void **)&out, sizeof want);
  targetMallocUnified((void **)&a, N * sizeof *a);
  targetMallocUnified((void **)&b, N * sizeof *b);
  targetMallocUnified((void **)&whole, N * sizeof *whole);
  for (volatile int i = 0; i < N; i++) {
    a[i] = reals[i % VALUES], b[i] = reals[i / VALUES], whole[i] = wholes[i % VALUES];
    work(want + i, a[i], b[i], whole[i], i);
  }
  edges __targetLaunch__(N)(out, a, b, whole);
  targetSynchronize();
  for (int i = 0; i < RESULTS * N; i++) {
    if (out[i] != want[i]) printf("result %d of site %d\n", i / N, i % N);
    CHECK(out[i] == want[i]);
  }

  through_bytes __targetLaunchNoStride__(N)(out, (unsigned char *)out);
  targetSynchronize();
  for (int i = 0; i < 8 * N; i++) CHECK(((unsigned char *)out)[i] == (i % 8 == i / 8 % 8 ? 9 : 3));
  return PASS();
}

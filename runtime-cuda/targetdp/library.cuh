/* The C library's functions and gcc's builtins that device code may call, and that CUDA lacks or spells otherwise.
 * --emit copies the paragraphs that a program uses: keep each small, with no blank line inside. */
#ifndef TDP_LIBRARY_CUH
#define TDP_LIBRARY_CUH
#include "device.cuh"

/* Constants, so that they can initialise variables. */
#define tdp_huge_val() __builtin_huge_val()
#define tdp_huge_valf() __builtin_huge_valf()
#define tdp_inf() __builtin_huge_val()
#define tdp_inff() __builtin_huge_valf()
#define tdp_nan(payload) __builtin_nan("")
#define tdp_nanf(payload) __builtin_nanf("")

template <class T> TDP_DEVICE int tdp_isnan(T x) { return x != x; }

template <class T> TDP_DEVICE int tdp_isinf_sign(T x) { return isinf(x) ? x < 0 ? -1 : 1 : 0; }
template <class T> TDP_DEVICE int tdp_isinf(T x) { return tdp_isinf_sign(x); }

template <class T> TDP_DEVICE int tdp_isfinite(T x) { return isfinite(x); }

template <class T> TDP_DEVICE int tdp_signbit(T x) { return signbit(x); }

template <class T> TDP_DEVICE int tdp_isnormal(T x) {
  return isfinite(x) && fabs((double)x) >= (sizeof x == sizeof(float) ? 0x1p-126 : 0x1p-1022);
}

template <class T> TDP_DEVICE int tdp_fpclassify(int nan, int infinite, int normal, int subnormal, int zero, T x) {
  return x != x ? nan : isinf(x) ? infinite : tdp_isnormal(x) ? normal : x == 0 ? zero : subnormal;
}

TDP_DEVICE int tdp_isgreater(double a, double b) { return a > b; }
TDP_DEVICE int tdp_isgreaterequal(double a, double b) { return a >= b; }
TDP_DEVICE int tdp_isless(double a, double b) { return a < b; }
TDP_DEVICE int tdp_islessequal(double a, double b) { return a <= b; }
TDP_DEVICE int tdp_islessgreater(double a, double b) { return a < b || a > b; }
TDP_DEVICE int tdp_isunordered(double a, double b) { return a != a || b != b; }

TDP_DEVICE long tdp_expect(long value, long) { return value; }

template <class... Rest> TDP_DEVICE void *tdp_assume_aligned(const void *pointer, Rest...) { return (void *)pointer; }

template <class... Rest> TDP_DEVICE void tdp_prefetch(const void *, Rest...) {}

TDP_DEVICE int tdp_popcount(unsigned x) { return __popc(x); }
TDP_DEVICE int tdp_popcountl(unsigned long x) { return __popcll(x); }
TDP_DEVICE int tdp_popcountll(unsigned long long x) { return __popcll(x); }

TDP_DEVICE int tdp_clz(unsigned x) { return __clz(x); }
TDP_DEVICE int tdp_clzl(unsigned long x) { return __clzll(x); }
TDP_DEVICE int tdp_clzll(unsigned long long x) { return __clzll(x); }

TDP_DEVICE int tdp_ctz(unsigned x) { return __ffs(x) - 1; }
TDP_DEVICE int tdp_ctzl(unsigned long x) { return __ffsll(x) - 1; }
TDP_DEVICE int tdp_ctzll(unsigned long long x) { return __ffsll(x) - 1; }

TDP_DEVICE void *tdp_memmove(void *to, const void *from, size_t count) {
  const bool is_backwards = to > from;
  for (size_t done = 0; done < count; done++) {
    const size_t at = is_backwards ? count - 1 - done : done;
    ((char *)to)[at] = ((const char *)from)[at];
  }
  return to;
}

TDP_DEVICE int tdp_memcmp(const void *first, const void *second, size_t count) {
  const unsigned char *a = (const unsigned char *)first, *b = (const unsigned char *)second;
  for (; count > 0; count--, a++, b++)
    if (*a != *b) return *a - *b;
  return 0;
}

TDP_DEVICE size_t tdp_strlen(const char *text) {
  size_t length = 0;
  while (text[length]) length++;
  return length;
}

TDP_DEVICE int tdp_strcmp(const char *a, const char *b) {
  while (*a && *a == *b) a++, b++;
  return (unsigned char)*a - (unsigned char)*b;
}

TDP_DEVICE int tdp_puts(const char *text) { return printf("%s\n", text); }

TDP_DEVICE int tdp_putchar(int character) { return printf("%c", character), (unsigned char)character; }

TDP_DEVICE int tdp_omp_is_initial_device() { return 0; }

/* For acc_device_not_host and acc_device_nvidia. */
TDP_DEVICE int tdp_acc_on_device(unsigned type) { return type == 4 || type == 5; }

TDP_DEVICE void tdp_abort() { __trap(); }
TDP_DEVICE void tdp_trap() { __trap(); }
TDP_DEVICE void tdp_unreachable() { __trap(); }

#endif

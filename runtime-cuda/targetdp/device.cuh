/* What generated device code uses.
 * --emit copies the paragraphs that a program uses: keep each small, with no blank line inside. */
#ifndef TDP_DEVICE_CUH
#define TDP_DEVICE_CUH
#include <assert.h>
#include <stddef.h>
#include <stdio.h>

#define TDP_DEVICE __attribute__((unused)) static __device__ __forceinline__

TDP_DEVICE unsigned tdp_thread_index() { return blockIdx.x * blockDim.x + threadIdx.x; }
TDP_DEVICE unsigned tdp_thread_count() { return gridDim.x * blockDim.x; }

/* Stops the program: a TLP's extent is more than its index can count to. */
TDP_DEVICE void tdp_stop_for_extent(const char *file, int line, unsigned long long extent, const char *index_type) {
  if (tdp_thread_index() != 0) return;
  printf("%s:%d: the extent %llu is more than this TLP's index, of type %s, can hold\n", file, line, extent, index_type);
  __trap();
}

TDP_DEVICE int targetIndex3D(int x, int y, int z, const int *extent) { return (x * extent[1] + y) * extent[2] + z; }

TDP_DEVICE void targetCoords3D(int *coords, const int *extent, int index) {
  const int rows = extent[1], columns = extent[2], row = index / columns;
  coords[0] = row / rows;
  coords[1] = row % rows;
  coords[2] = index % columns;
}

/* For magnitudes up to 2^31, n / value is n * multiplier >> shift, with the multiplier rounded up.
 * A multiplier of zero means that the value is out of that range. */
struct tdp_divisor {
  long long value;
  unsigned multiplier, shift;
};

static __host__ __device__ inline tdp_divisor tdp_prepare_divisor(long long value) {
  const unsigned long long magnitude = value < 0 ? 0 - (unsigned long long)value : value;
  if (magnitude == 0 || magnitude > 1u << 31) return {value, 0, 0};
  unsigned shift = 31;
  while (1ull << (shift - 31) < magnitude) shift++;
  return {value, (unsigned)(((1ull << shift) + magnitude - 1) / magnitude), shift};
}

/* The host prepares a divisor from its own copy of a constant, which a program can bypass. */
TDP_DEVICE tdp_divisor tdp_checked_divisor(long long value, tdp_divisor prepared) {
  return value == prepared.value ? prepared : tdp_prepare_divisor(value);
}

TDP_DEVICE int tdp_quotient(int n, tdp_divisor by) {
  const unsigned magnitude = n < 0 ? 0 - (unsigned)n : n;
  const unsigned quotient = (unsigned long long)magnitude * by.multiplier >> by.shift;
  return (n ^ (int)by.value) < 0 ? 0 - quotient : quotient;
}
template <class T> TDP_DEVICE T tdp_quotient(T n, tdp_divisor by) {
  const bool is_in_range = (unsigned long long)n <= 1u << 31 && by.multiplier != 0 && by.value > 0;
  return is_in_range ? (T)((unsigned long long)(unsigned)n * by.multiplier >> by.shift) : n / (T)by.value;
}

template <class T> TDP_DEVICE T tdp_remainder(T n, tdp_divisor by) { return n - tdp_quotient(n, by) * (T)by.value; }

/* If the pointer at that address leads into the original, this moves it to the same place in the copy. */
TDP_DEVICE void tdp_rebase(void *pointer, const void *original, void *copy, size_t bytes) {
  char *value;
  memcpy(&value, pointer, sizeof value);
  if ((size_t)value - (size_t)original >= bytes) return;
  value = (char *)copy + ((size_t)value - (size_t)original);
  memcpy(pointer, &value, sizeof value);
}

/* GNU C steps a void pointer by bytes. */
template <class T> TDP_DEVICE char *&tdp_as_bytes(T &pointer) { return (char *&)pointer; }

/* C++17 has no ++ or -- for bool. */
template <bool is_increment, bool is_postfix, class T> TDP_DEVICE bool tdp_step_bool(T &flag) {
  const bool before = flag;
  flag = is_increment || !before;
  return is_postfix ? before : flag;
}

/* Replaces a number by `next(number)`, and returns the old one. Atomics cannot reach a thread's own memory. */
template <class Bits, class T, class Next> TDP_DEVICE T tdp_atomic_update(T *address, Next next) {
  for (T before = *(volatile T *)address;;) {
    const T after = next(before);
    if (__isLocal(address)) return *address = after, before;
    Bits expected, wanted;
    memcpy(&expected, &before, sizeof before);
    memcpy(&wanted, &after, sizeof after);
    const Bits found = wanted == expected ? expected : atomicCAS((Bits *)address, expected, wanted);
    if (found == expected) return before;
    memcpy(&before, &found, sizeof before);
  }
}

/* Defines an atomic operation for a type, by CUDA's own for a type of the same size. */
#define TDP_ATOMIC(name, T, Same, call, result) \
  TDP_DEVICE T name(T *address, T value) { \
    if (!__isLocal(address)) return call((Same *)address, (Same)value); \
    const T before = *address; \
    return *address = result, before; \
  }

/* CUDA's own addition of floats flushes subnormal numbers to zero, so small ones go the slow way. */
TDP_ATOMIC(targetAtomicAdd, int, int, atomicAdd, before + value)
TDP_ATOMIC(targetAtomicAdd, unsigned, unsigned, atomicAdd, before + value)
TDP_ATOMIC(targetAtomicAdd, long, unsigned long long, atomicAdd, before + value)
TDP_ATOMIC(targetAtomicAdd, unsigned long, unsigned long long, atomicAdd, before + value)
TDP_ATOMIC(targetAtomicAdd, long long, unsigned long long, atomicAdd, before + value)
TDP_ATOMIC(targetAtomicAdd, unsigned long long, unsigned long long, atomicAdd, before + value)
TDP_ATOMIC(targetAtomicAdd, double, double, atomicAdd, before + value)
TDP_DEVICE float targetAtomicAdd(float *address, float value) {
  if (fabsf(value) > 1e-30f && !__isLocal(address)) return atomicAdd(address, value);
  return tdp_atomic_update<unsigned>(address, [=](float before) { return before + value; });
}

/* A NaN on either side leaves memory as it is. */
TDP_ATOMIC(targetAtomicMin, int, int, atomicMin, min(before, value))
TDP_ATOMIC(targetAtomicMin, unsigned, unsigned, atomicMin, min(before, value))
TDP_ATOMIC(targetAtomicMin, long, long long, atomicMin, min(before, value))
TDP_ATOMIC(targetAtomicMin, unsigned long, unsigned long long, atomicMin, min(before, value))
TDP_ATOMIC(targetAtomicMin, long long, long long, atomicMin, min(before, value))
TDP_ATOMIC(targetAtomicMin, unsigned long long, unsigned long long, atomicMin, min(before, value))
TDP_DEVICE float targetAtomicMin(float *address, float value) {
  return tdp_atomic_update<unsigned>(address, [=](float old) { return value < old ? value : old; });
}
TDP_DEVICE double targetAtomicMin(double *address, double value) {
  return tdp_atomic_update<unsigned long long>(address, [=](double old) { return value < old ? value : old; });
}

/* A NaN on either side leaves memory as it is. */
TDP_ATOMIC(targetAtomicMax, int, int, atomicMax, max(before, value))
TDP_ATOMIC(targetAtomicMax, unsigned, unsigned, atomicMax, max(before, value))
TDP_ATOMIC(targetAtomicMax, long, long long, atomicMax, max(before, value))
TDP_ATOMIC(targetAtomicMax, unsigned long, unsigned long long, atomicMax, max(before, value))
TDP_ATOMIC(targetAtomicMax, long long, long long, atomicMax, max(before, value))
TDP_ATOMIC(targetAtomicMax, unsigned long long, unsigned long long, atomicMax, max(before, value))
TDP_DEVICE float targetAtomicMax(float *address, float value) {
  return tdp_atomic_update<unsigned>(address, [=](float old) { return value > old ? value : old; });
}
TDP_DEVICE double targetAtomicMax(double *address, double value) {
  return tdp_atomic_update<unsigned long long>(address, [=](double old) { return value > old ? value : old; });
}

/* The operations of `atomic` directives. Hardware exchanges whole words, so a smaller number's neighbours go along. */
template <class T> TDP_DEVICE T tdp_atomic_load(const volatile T *address) { return *address; }
template <class T, class Value> TDP_DEVICE void tdp_atomic_store(volatile T *address, Value value) { *address = value; }
template <class Word, class T> TDP_DEVICE bool tdp_atomic_replace_in(volatile T *address, T *expected, const T *wanted) {
  const size_t offset = (size_t)address % sizeof(Word);
  Word *const word = (Word *)((char *)address - offset);
  const Word mask = ~(Word)0 >> 8 * (sizeof(Word) - sizeof(T)) << 8 * offset;
  Word before = 0, after = 0;
  memcpy(&before, expected, sizeof(T));
  memcpy(&after, wanted, sizeof(T));
  const Word others = sizeof(T) == sizeof(Word) ? 0 : *(volatile Word *)word & ~mask;
  const Word assumed = others | before << 8 * offset, found = atomicCAS(word, assumed, others | after << 8 * offset);
  before = found >> 8 * offset;
  memcpy(expected, &before, sizeof(T));
  return found == assumed;
}
template <class T> TDP_DEVICE bool tdp_atomic_replace(volatile T *address, T *expected, const T *wanted) {
  if (__isLocal((const void *)address)) return *address = *wanted, true;
  if constexpr (sizeof(T) == 8) return tdp_atomic_replace_in<unsigned long long>(address, expected, wanted);
  else return tdp_atomic_replace_in<unsigned>(address, expected, wanted);
}

#endif

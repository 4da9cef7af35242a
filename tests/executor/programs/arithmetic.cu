// Arithmetic as nvcc compiles it from source, against the host's.
#include "cases.h"

#include <algorithm>
#include <fenv.h>
#include <math.h>
#include <random>

constexpr int COUNT = 2000;

template <typename T, typename Formula> __global__ void apply(const T *a, const T *b, T *result, Formula formula) {
    int index = blockIdx.x * blockDim.x + threadIdx.x;
    result[index] = formula(a[index], b[index]);
}

template <typename T, typename Draw, typename Formula, typename Agree>
void compare(const char *text, Draw draw, Formula formula, Agree agree) {
    T *a = zeroed_managed<T>(COUNT), *b = zeroed_managed<T>(COUNT), *result = zeroed_managed<T>(COUNT);
    std::generate_n(a, COUNT, draw);
    std::generate_n(b, COUNT, draw);
    apply<<<COUNT / 100, 100>>>(a, b, result, formula);
    finish();
    for (int index = 0; index < COUNT; index++) {
        if (!agree(result[index], formula(a[index], b[index]))) {
            printf("%s of %La and %La gave %La\n", text, (long double)a[index], (long double)b[index],
                   (long double)result[index]);
            exit(1);
        }
    }
}

#define COMPARE(draw, agree, ...) \
    compare<T>(#__VA_ARGS__, draw, [] __host__ __device__(T a, T b) -> T { return __VA_ARGS__; }, agree)

static std::mt19937_64 generator;

template <typename T> T any_bits() {
    uint64_t bits[] = {generator(), generator()};
    T value;
    memcpy(&value, bits, sizeof value);
    return value;
}

template <typename T> T moderate() {
    return std::uniform_real_distribution<T>(0.01, 20)(generator);
}

template <typename T> bool same_bits(T a, T b) {
    return !memcmp(&a, &b, sizeof a) || (a != a && b != b);
}

template <typename T> bool within_a_few_ulps(T a, T b) {
    return same_bits(a, b) || fabs(a - b) <= 12 * std::numeric_limits<T>::epsilon() * fabs(b);
}

template <typename T> void exact_floats() {
    for (T (*draw)() : {any_bits<T>, moderate<T>}) {
        COMPARE(draw, same_bits<T>, a * b + a - b / a);
        COMPARE(draw, same_bits<T>, sqrt(a) + 1 / b);
        COMPARE(draw, same_bits<T>, fma(a, b, -(a * b)));
        COMPARE(draw, same_bits<T>, fmod(a, b));
        COMPARE(draw, same_bits<T>, remainder(a, b));
        COMPARE(draw, same_bits<T>, round(a) + floor(b) * ceil(a) - trunc(b));
        COMPARE(draw, same_bits<T>, ldexp(copysign(a, b), -130));
        COMPARE(draw, same_bits<T>, nextafter(a, b));
    }
}

CASE(exact_single) { exact_floats<float>(); }
CASE(exact_double) { exact_floats<double>(); }

template <typename T> void library_functions() {
#define CLOSE(draw, ...) COMPARE(draw<T>, within_a_few_ulps<T>, __VA_ARGS__)
    CLOSE(any_bits, sin(a));
    CLOSE(moderate, cos(a));
    CLOSE(moderate, tan(a));
    CLOSE(moderate, exp(a - b));
    CLOSE(any_bits, log(a));
    CLOSE(moderate, log1p(a) + log2(b + 1) + log10(a + 1) + expm1(b));
    CLOSE(moderate, pow(a, b));
    CLOSE(moderate, erf(a / 8) + erfc(b));
    CLOSE(any_bits, cbrt(a));
    CLOSE(moderate, atan2(a, b) + asin(a / 20) + acos(b / 20));
    CLOSE(moderate, tanh(a / 8) + sinh(b) + cosh(a) + asinh(b));
    CLOSE(moderate, hypot(a, b) + tgamma(a) + lgamma(b + 3));
}

CASE(library_single) { library_functions<float>(); }
CASE(library_double) { library_functions<double>(); }

template <typename T> void integers() {
    auto equal = [](T a, T b) { return a == b; };
    COMPARE(any_bits<T>, equal, (a / 7) ^ (b % 10) ^ (a / ((b >> 4 * sizeof(T) & ~(T)3) | 2)));
    COMPARE(any_bits<T>, equal, (a >> (b & 7)) ^ (a < b ? a & 0x70 : ~b) ^ (a % ((b & ~(T)1) | 64)));
}

CASE(integers_of_every_width) {
    integers<int8_t>();
    integers<uint16_t>();
    integers<int32_t>();
    integers<uint64_t>();
    integers<int64_t>();
    integers<unsigned __int128>();
}

__global__ void divide(int *values) {
    values[2] = values[0] / values[1];
    values[3] = values[0] % values[4];
}

CASE(division_never_traps) {
    int *values = zeroed_managed<int>(5);
    values[0] = INT32_MIN;
    values[1] = -1;
    divide<<<1, 1>>>(values);
    finish();
    CHECK(values[2] == INT32_MIN);
}

__global__ void add(double *values) {
    values[0] += values[1];
}

CASE(host_rounding_mode_stays_on_the_host) {
    double *values = zeroed_managed<double>(2);
    values[0] = 1;
    values[1] = 1e-30;
    fesetround(FE_UPWARD);
    add<<<1, 1>>>(values);
    finish();
    CHECK(values[0] == 1 && fegetround() == FE_UPWARD);
}

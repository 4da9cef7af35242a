/* Arithmetic in the directed rounding modes. Volatile keeps each operation between the changes of mode. */
#include "stand_in.h"

#include <fenv.h>
#include <tgmath.h>

static const int host_modes[] = {[ROUND_TO_ZERO] = FE_TOWARDZERO, [ROUND_DOWN] = FE_DOWNWARD, [ROUND_UP] = FE_UPWARD};

#define DEFINE_ROUNDING(type)                                                                 \
    type executor_round_##type(enum rounding mode, char operation, type a, type b, type c) {  \
        volatile type x = a, y = b, z = c, result;                                            \
        fesetround(host_modes[mode]);                                                         \
        switch (operation) {                                                                  \
        case '+': result = x + y; break;                                                      \
        case '-': result = x - y; break;                                                      \
        case '*': result = x * y; break;                                                      \
        case '/': result = x / y; break;                                                      \
        case 's': result = sqrt(x); break;                                                    \
        default: result = fma(x, y, z); break;                                                \
        }                                                                                     \
        fesetround(FE_TONEAREST);                                                             \
        return result;                                                                        \
    }                                                                                         \
    type executor_convert_to_##type(enum rounding mode, long double value) {                  \
        volatile long double exact = value;                                                   \
        fesetround(host_modes[mode]);                                                         \
        volatile type result = (type)exact;                                                   \
        fesetround(FE_TONEAREST);                                                             \
        return result;                                                                        \
    }

DEFINE_ROUNDING(f32)
DEFINE_ROUNDING(f64)

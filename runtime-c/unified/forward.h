/* Passes a call on without knowing its type. On the machines that CUDA runs on, arguments travel as words and
 * as reals, and a callee ignores any that it does not expect. A forwarder does not own the stack's words
 * that it names, so its file is compiled with no tail calls, which could write to them. */
#ifndef TDP_UNIFIED_FORWARD_H
#define TDP_UNIFIED_FORWARD_H

#include <stdint.h>

#define TDP_FOUR(type, name) type name##1, type name##2, type name##3, type name##4
#define TDP_ALL(word, real) \
  TDP_FOUR(word, a), TDP_FOUR(word, b), TDP_FOUR(word, c), TDP_FOUR(word, d), TDP_FOUR(real, x), TDP_FOUR(real, y)

#define TDP_ANY_PARAMETERS TDP_ALL(intptr_t, double)
#define TDP_SAME_ARGUMENTS TDP_ALL(, )

/* The result must be nothing, an integer or a pointer. */
typedef intptr_t tdp_any_function(TDP_ANY_PARAMETERS);

#endif

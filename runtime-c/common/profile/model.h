/* Works out a launch's cost from the text in which the translator describes a kernel.
 *
 *   model      = COUNT CERTAINTY CERTAINTY { ";" statement }   how many values; then of the bytes, and of the flops
 *   CERTAINTY  = "=" | "~" | ">"                               exact, approximate or incomplete
 *   statement  = ("/" | "q" | "<" | ">") sum "," sum           the next value: a ratio, quotient, least or most
 *              | "f" sum                                       the flops
 *              | ("r" | "w") ARRAY "," sum "," sum { dimension }   a read or a write: its size and offset, in bytes
 *   dimension  = ("," | "?") sum "," sum                       a stride and a count; "?" if it is loose
 *   sum        = { ("+" | "-") NUMBER { "$" VALUE } }          products of values, of which $0 is the extent
 *
 * The reads of one array stand together, as do its writes. */
#ifndef TDP_PROFILE_MODEL_H
#define TDP_PROFILE_MODEL_H

#include "profile.h"

/* `values` has the extent, and then the model's COUNT more. */
tdp_cost tdp_evaluate_model(const char *model, const long *values);

#endif

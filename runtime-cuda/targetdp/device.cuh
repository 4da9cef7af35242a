/* What generated device code uses.
 * --emit copies the paragraphs that a program uses: keep each small, with no blank line inside. */
#ifndef TDP_DEVICE_CUH
#define TDP_DEVICE_CUH
#include <assert.h>
#include <stdio.h>

#endif

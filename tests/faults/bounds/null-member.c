/* A struct's pointer was never set on the target. */
#include "../parts/common.h"

typedef struct { double *values; } field;

__targetEntry__ void clear(field *f) {
  __targetTLPNoStride__(int i, N) f->values[i] = 0; // fault: E0604 null pointer
}

int main(void) {
  field *t_field;
  targetCalloc((void **)&t_field, sizeof *t_field);
  clear __targetLaunch__(N)(t_field);
}

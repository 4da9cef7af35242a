/* The host follows the target's copy of a struct. */
#include "../parts/common.h"

typedef struct { double *values; } field;

int main(void) {
  field *t_field;
  targetCalloc((void **)&t_field, sizeof *t_field);
  sink = t_field->values != NULL; // fault: E0602 used on the host
  targetFree(t_field);
}

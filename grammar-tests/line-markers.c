/* gcc puts line markers around the expansion of a system header's macro, in mid-expression. */
#include <stddef.h>

int is_set(int *p, int n) {
  return p != NULL && n >
      (p == NULL ? 1 : 2);
}

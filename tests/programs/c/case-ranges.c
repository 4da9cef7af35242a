/* Each value of a GNU case range is taken. nvcc takes only the first, and says nothing. */
#include <limits.h>

#include "../expect.h"

__target__ static int kind(long value) {
  switch (value) {
    case LONG_MIN ... -1: return 1;
    case 2 ... 4: return 2;
    case 'a' ... 'z': return 3;
    case 1000 ... 1L << 40: return 4;
    default: return 0;
  }
}

CASE(ranges) {
  EACH_SITE {
    EXPECT(kind(site) == (site < 2 ? 0 : 2) && kind(5 + site) == 0 && kind(-1 - site) == 1);
    EXPECT(kind('z' - site) == 3 && kind((1L << 40) - site) == 4 && kind((1L << 40) + 1 + site) == 0);
  }
}

int main(void) {
  RUN(ranges);
  return PASS();
}

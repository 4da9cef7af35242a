/* Host memory that was copied gets other contents, by ways that the compiler does not show. */
#include "../parts/common.h"

// innocent: ok
__targetEntry__ void bump(char *x) { __targetTLPNoStride__(int i, 8) x[i]++; }

int main(void) {
  char *t_x, *text = strdup("1234567"), name[8] = "old";
  targetMalloc((void **)&t_x, 8);
  copyToTarget(t_x, text, 8);
  free(text);
  text = strdup("abcdefg");
  bump __targetLaunch__(8)(t_x);
  sink = text[0];
  free(text);
  targetFree(t_x);
#pragma acc parallel loop copyin(name)
  for (int i = 0; i < 8; i++) name[i] = 1;
  snprintf(name, sizeof name, "o%c", (char)sink + 10);
  if (name[1] == 'k') puts(name);
}

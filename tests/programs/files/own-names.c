/* A file that uses nothing of targetDP sees none of its names. */
#include "../check.h"

#if defined NILP || defined HOST || defined DEFAULT_TPB || defined __targetEntry__
#error "targetDP's macros are visible"
#endif

enum { HOST = 4, NILP };
struct calls { int targetFree; };
static int targetMalloc(int x) { return x + 1; }

int main(void) {
  const struct calls calls = {2};
  int copyToTarget = 3, targetLanes = 1;
  const char *text = "__targetTLP__"; /* __targetLaunch__ */
  CHECK(targetMalloc(calls.targetFree) == copyToTarget && HOST + targetLanes == NILP && text[8] == 'T');
  return PASS();
}

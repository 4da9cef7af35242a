/* Timed constructs are listed at exit. */
// prints: Accelerator Kernel Timing data
#include <unistd.h>

#include "parts/lowered.h"

static FILE *report;

/* Exit handlers run in reverse, so the report is written by now. */
static void check_report(void) {
  char text[1000] = "";
  rewind(report);
  fwrite(text, 1, fread(text, 1, sizeof text - 1, report), stdout);
  const int has_bytes = strstr(text, "data copyin transfers: 3, of 120 bytes in all") != NULL;
  if (strstr(text, "  main\n") && strstr(text, ": directive reached 3 times\n        runs of kernels: 3\n") &&
      has_bytes == has_separate_memory() && !strstr(text, "copyout"))
    pass();
}

int main(void) {
  int a[10] = {0};
  report = tmpfile();
  CHECK(report && dup2(fileno(report), STDERR_FILENO) >= 0 && atexit(check_report) == 0);
  for (int i = 0; i < 3; i++) tdp_end(begin(CONSTRUCT(TDP_COMPUTE | TDP_TIMED, WHOLE(TDP_IN, a))));
  return 0;
}

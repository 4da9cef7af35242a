/* What the harnesses of kernels and of nests share: random numbers, elements, and the report of a crash. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "element.h"

enum { SECONDS_FOR_A_SEED = 120, DIFFERENCES_SHOWN = 3 };

/* What is running, for the report of a difference or a crash. */
static char trial_description[200];
static const char *volatile running = "the harness";

static unsigned long long random_state;

static unsigned random_bits(void) {
  random_state = random_state * 6364136223846793005u + 1442695040888963407u;
  return (unsigned)(random_state >> 32);
}

static int between(int least, int most) {
  return least + (int)((unsigned long long)random_bits() * (unsigned)(most - least + 1) >> 32);
}

static void set_integer(char *element, int size, long number) {
  if (size == 1) *element = (char)number;
  else if (size == 2) *(short *)element = (short)number;
  else if (size == 4) *(int *)element = (int)number;
  else *(long *)element = number;
}

static double real_at(const char *element, element_type type) {
  return type.size == sizeof(float) ? *(const float *)element : *(const double *)element;
}

static void print_number(const char *element, element_type type) {
  if (type.is_real) printf("%.17g", real_at(element, type));
  else if (type.size == 1) printf("%d", *element);
  else if (type.size == 2) printf("%d", *(const short *)element);
  else if (type.size == 4) printf("%d", *(const int *)element);
  else printf("%ld", *(const long *)element);
}

static void report_crash(int number) {
  const char *const parts[] = {"stopped in ", running, " with ", trial_description};
  for (int i = 0; i < 4; i++)
    if (write(STDOUT_FILENO, parts[i], strlen(parts[i])) < 0) break;
  signal(number, SIG_DFL);
  raise(number);
}

static void report_crashes(void) {
  static const int crashes[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGALRM};
  setvbuf(stdout, NULL, _IOLBF, 0);
  for (size_t i = 0; i < sizeof crashes / sizeof *crashes; i++) signal(crashes[i], report_crash);
}

/* Usage: program SEED...
 * Runs both forms of each kernel on several lattices. It prints "start SEED", any differences, and then
 * "same SEED" or "different SEED". */
#include "harness.h"

#include <limits.h>
#include <unistd.h>

#include "targetDP.h"

enum { CANARIES = 64, SECONDS_FOR_A_KERNEL = 120, DIFFERENCES_SHOWN = 3 };
enum { PERMUTATION = MOST_BUFFERS, NEIGHBOUR, HISTOGRAM, ARRAYS };
enum { ODD_EXTENT, WHOLE_LATTICE, TINY, EMPTY, LARGE, TRIALS };

/* Each copy has CANARIES elements before and after the `count` that a kernel may touch. */
typedef struct {
  element_type type;
  int count;
  char *forwards, *backwards, *translated, *on_target;
} array;

static unsigned long long random_state;

static unsigned random_bits(void) {
  random_state = random_state * 6364136223846793005u + 1442695040888963407u;
  return (unsigned)(random_state >> 32);
}

static int between(int least, int most) {
  return least + (int)((unsigned long long)random_bits() * (unsigned)(most - least + 1) >> 32);
}

static double random_real(void) {
  return between(-2000000, 2000000) / 1000003.0;
}

static size_t bytes(const array *a) {
  return (size_t)(a->count + 2 * CANARIES) * a->type.size;
}

static void *first_element(const array *a, char *copy) {
  return copy + CANARIES * a->type.size;
}

/* Signed values keep to the limits that the generator assumes. */
static void fill_element(char *element, element_type type) {
  const unsigned long high = random_bits(), bits = high << 32 | random_bits();
  const long number = between(0, 3) == 0 ? between(-3, 3) : type.is_signed ? (long)bits >> 40 : (long)bits;
  if (type.is_real && type.size == sizeof(float)) *(float *)element = (float)random_real();
  else if (type.is_real) *(double *)element = random_real();
  else if (type.size == 1) *element = (char)number;
  else if (type.size == 2) *(short *)element = (short)number;
  else if (type.size == 4) *(int *)element = (int)number;
  else *(long *)element = number;
}

static void fill_table(int *table, int count, int which) {
  for (int i = 0; i < count; i++) {
    const int other = between(0, i);
    if (which == PERMUTATION) table[i] = table[other], table[other] = i;
    else table[i] = which == NEIGHBOUR ? between(0, count - 1) : 0;
  }
}

static array make_array(int which, element_type type, int count) {
  array a = {.type = type, .count = count};
  a.forwards = malloc(3 * bytes(&a));
  if (!a.forwards) perror("malloc"), exit(2);
  a.backwards = a.forwards + bytes(&a);
  a.translated = a.backwards + bytes(&a);
  for (size_t at = 0; at < bytes(&a); at += type.size) fill_element(a.forwards + at, type);
  if (which >= MOST_BUFFERS) fill_table(first_element(&a, a.forwards), count, which);
  memcpy(a.backwards, a.forwards, bytes(&a));
  targetMalloc((void **)&a.on_target, bytes(&a));
  copyToTarget(a.on_target, a.forwards, bytes(&a));
  return a;
}

static void set_array(problem *p, int which, void *elements) {
  if (which == PERMUTATION) p->permutation = elements;
  else if (which == NEIGHBOUR) p->neighbour = elements;
  else if (which == HISTOGRAM) p->histogram = elements;
  else p->buffer[which] = elements;
}

static problem make_problem(int trial) {
  static const int divisors[] = {1, -1, 2, 3, 7, -7, 16, -64, 641, 65537, 1 << 30, INT_MAX, INT_MIN};
  problem p = {.shape.sites = 1};
  for (int axis = 0; axis < 3; axis++) {
    p.shape.extent[axis] = trial == TINY ? between(1, 3) : trial == LARGE ? between(10, 15) : between(3, 7);
    p.shape.sites *= p.shape.extent[axis];
  }
  p.shape.steps = (short)between(trial == TINY ? 0 : 1, 3);
  p.shape.scale = random_real();
  p.shape.divisor = divisors[between(0, sizeof divisors / sizeof *divisors - 1)];
  p.n = trial == EMPTY ? -5 * between(0, 1) : p.shape.sites - (trial == ODD_EXTENT ? between(1, 9) : 0);
  return p;
}

static double real_at(const char *element, element_type type) {
  return type.size == sizeof(float) ? *(const float *)element : *(const double *)element;
}

static void print_element(const char *element, element_type type) {
  if (type.is_real) printf("%.17g", real_at(element, type));
  else if (type.size == 1) printf("%d", *element);
  else if (type.size == 2) printf("%d", *(const short *)element);
  else if (type.size == 4) printf("%d", *(const int *)element);
  else printf("%ld", *(const long *)element);
}

static int count_differences(const char *culprit, int which, const array *a, const char *copy) {
  static const char *const tables[] = {"permutation", "neighbour", "histogram"};
  int differences = 0;
  for (int i = -CANARIES; i < a->count + CANARIES; i++) {
    const size_t at = (size_t)(i + CANARIES) * a->type.size;
    const char *expected = a->forwards + at, *found = copy + at;
    if (memcmp(expected, found, a->type.size) == 0) continue;
    if (a->type.is_real && isnan(real_at(expected, a->type)) && isnan(real_at(found, a->type))) continue;
    if (differences++ >= DIFFERENCES_SHOWN) continue;
    if (which < MOST_BUFFERS) printf("%s: buffer[%d][%d] is ", culprit, which, i);
    else printf("%s: %s[%d] is ", culprit, tables[which - MOST_BUFFERS], i);
    print_element(found, a->type);
    printf(", not ");
    print_element(expected, a->type);
    puts(i < 0 || i >= a->count ? " (a canary)" : "");
  }
  return differences;
}

static int passes_trial(const kernel *translated, const kernel *sequential, int trial) {
  random_state = translated->seed * TRIALS + trial;
  problem forwards = make_problem(trial), backwards = forwards, on_target = forwards;
  const lattice shape = forwards.shape;
  double weights[FIELDS];
  for (int field = 0; field < FIELDS; field++) weights[field] = random_real();

  array arrays[ARRAYS] = {0};
  for (int i = 0; i < ARRAYS; i++) {
    array *a = &arrays[i];
    if (i >= MOST_BUFFERS) *a = make_array(i, (element_type)TYPE(int), i == HISTOGRAM ? BINS : shape.sites);
    else if (translated->types[i].size) *a = make_array(i, translated->types[i], FIELDS * shape.sites);
    else continue;
    set_array(&forwards, i, first_element(a, a->forwards));
    set_array(&backwards, i, first_element(a, a->backwards));
    set_array(&on_target, i, first_element(a, a->on_target));
  }

  set_sequential_constants(&shape, weights, 0);
  sequential->launch(&forwards);
  set_sequential_constants(&shape, weights, 1);
  sequential->launch(&backwards);
  set_translated_constants(&shape, weights);
  translated->launch(&on_target);

  int differences = 0;
  for (int i = 0; i < ARRAYS; i++) {
    const array *a = &arrays[i];
    if (!a->count) continue;
    copyFromTarget(a->translated, a->on_target, bytes(a));
    differences += count_differences("the generator's fault", i, a, a->backwards);
    differences += count_differences("translated", i, a, a->translated);
    targetFree(a->on_target);
    free(a->forwards);
  }
  if (differences)
    printf("%d differences with extent {%d, %d, %d}, n = %d, steps = %d, divisor = %d\n", differences,
           shape.extent[0], shape.extent[1], shape.extent[2], forwards.n, shape.steps, shape.divisor);
  return differences == 0;
}

int main(int argc, char **argv) {
  int failures = 0;
  setvbuf(stdout, NULL, _IOLBF, 0);
  for (int argument = 1; argument < argc; argument++) {
    const unsigned long seed = strtoul(argv[argument], NULL, 10);
    int k = 0, trial = 0;
    while (translated_kernels[k].launch && translated_kernels[k].seed != seed) k++;
    if (!translated_kernels[k].launch) return fprintf(stderr, "no kernel has the seed %lu\n", seed), 2;
    printf("start %lu\n", seed);
    alarm(SECONDS_FOR_A_KERNEL);
    while (trial < TRIALS && passes_trial(&translated_kernels[k], &sequential_kernels[k], trial)) trial++;
    printf("%s %lu\n", trial == TRIALS ? "same" : "different", seed);
    failures += trial < TRIALS;
  }
  return failures > 0;
}

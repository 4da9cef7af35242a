/* Usage: program SEED...
 * Runs both forms of each kernel on several lattices. It prints "start SEED", any differences, and then
 * "same SEED" or "different SEED". */
#include "harness.h"

#include <limits.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

#include "targetDP.h"
#include "trials.h"

enum { CANARIES = 64 };
enum { POOL = 4096, POOLS = 11, MOST_SITES = 1 << 16, MOST_BYTES = (MOST_SITES + 256) * 5 * sizeof(double) };

/* There is a trial for each of these lengths of row. A zero stands for a random one. */
static const int rows[] = {1, 2, 3, 5, 4, 8, 9, 17, 0, 0, 0, 0};
enum { ODD_EXTENT, WHOLE_LATTICE, TINY, EMPTY, LARGE, FLAT, FIRST_ROWS };
enum { HUGE_LATTICE = FIRST_ROWS + sizeof rows / sizeof *rows, TRIALS };

/* Each copy has canaries before and after the `count` elements that a kernel may touch, except on a side
 * where the target's copy meets a guard page. */
typedef struct {
  element_type type;
  int before, count, after;
  char *forwards, *backwards, *translated, *on_target;
} array;

static double random_real(void) {
  return between(-2000000, 2000000) / 1000003.0;
}

static void *allocate(size_t size) {
  void *memory = malloc(size);
  if (!memory) perror("malloc"), exit(2);
  return memory;
}

static size_t bytes(const array *a) {
  return (size_t)(a->before + a->count + a->after) * a->type.size;
}

static char *first_element(const array *a, char *copy) {
  return copy + a->before * a->type.size;
}

/* The type of the number at an offset in an element. */
static element_type type_at(element_type type, size_t offset) {
  if (type.size != sizeof(cell)) return type;
  if (offset < offsetof(cell, flow)) return (element_type)TYPE(double);
  if (offset < offsetof(cell, kind)) return (element_type)TYPE(float);
  if (offset < offsetof(cell, age)) return (element_type)TYPE(int);
  return offset < offsetof(cell, flag) ? (element_type)TYPE(short) : (element_type)TYPE(signed char);
}

/* Signed values keep to the limits that the generator assumes. */
static void fill_number(char *element, element_type type) {
  static const double odd_reals[] = {0.0, 0.0, -0.0, 0.5, 1, -1, NAN, INFINITY};
  const unsigned long high = random_bits(), bits = high << 32 | random_bits();
  const long number = between(0, 3) == 0 ? between(-3, 3) : type.is_signed ? (long)bits >> 40 : (long)bits;
  const double real = between(0, 31) == 0 ? odd_reals[between(0, 7)] : random_real();
  if (!type.is_real) set_integer(element, type.size, number);
  else if (type.size == sizeof(float)) *(float *)element = (float)real;
  else *(double *)element = real;
}

/* POOL random elements. Copying from them is much faster than drawing each element of each array. */
static const char *pool_of(element_type type) {
  static struct {
    element_type type;
    char *elements;
  } pools[POOLS];
  int i = 0;
  while (pools[i].elements && memcmp(&pools[i].type, &type, sizeof type) != 0) i++;
  if (pools[i].elements) return pools[i].elements;

  /* A kernel gets the same numbers whatever ran before it. */
  const unsigned long long outer_state = random_state;
  random_state = type.size;
  pools[i].type = type;
  pools[i].elements = allocate(POOL * type.size);
  for (int at = 0; at < POOL * type.size; at += type_at(type, at % type.size).size)
    fill_number(pools[i].elements + at, type_at(type, at % type.size));
  random_state = outer_state;
  return pools[i].elements;
}

static void fill_values(char *to, size_t size, element_type type) {
  const char *pool = pool_of(type);
  const size_t piece = (size_t)251 * type.size;
  for (size_t at = 0; at < size; at += piece)
    memcpy(to + at, pool + between(0, POOL - 251) * type.size, size - at < piece ? size - at : piece);
}

/* Long runs give vectors with every lane on, and with every lane off. */
static void fill_mask(char *mask, int count, int size) {
  static const int set[] = {1, 1, 1, 2, 3, -1, -128, 256};
  const int longest = 1 << 2 * between(0, 3), percent_set = 25 * between(0, 4);
  for (int i = 0; i < count;) {
    const int is_set = between(0, 99) < percent_set;
    for (int left = between(1, longest); left > 0 && i < count; left--)
      set_integer(mask + i++ * size, size, is_set ? set[between(0, 7)] : 0);
  }
}

static void fill_table(int *table, int count, content kind) {
  const int percent_missing = kind == LINKS ? 25 * between(0, 4) : 0;
  for (int i = 0; i < count; i++) {
    const int other = between(0, i);
    if (kind == PERMUTATION) table[i] = table[other], table[other] = i;
    else if (kind == HISTOGRAM) table[i] = 0;
    else if (between(0, 99) < percent_missing) table[i] = other % 2 ? -1 : -(1 << 28);
    else table[i] = between(0, count - 1);
  }
}

#ifdef __NVCC__
static void place_on_target(array *a, int which, int guards_start) {
  (void)which, (void)guards_start;
  targetMalloc((void **)&a->on_target, bytes(a));
}

static void release(const array *a) {
  targetFree(a->on_target);
}
#else
/* Puts one end of the array against a page that may be neither read nor written. The pages are part of an
 * allocation, so the runtime takes the array for target memory like any other. */
static void place_on_target(array *a, int which, int guards_start) {
  static char *arenas[MOST_BUFFERS];
  const size_t page = sysconf(_SC_PAGESIZE), room = (MOST_BYTES / page + 1) * page;
  if (!arenas[which]) {
    char *memory;
    targetMalloc((void **)&memory, room + 3 * page);
    arenas[which] = memory + (page - (uintptr_t)memory % page) + page;
    if (mprotect(arenas[which] - page, page, PROT_NONE) || mprotect(arenas[which] + room, page, PROT_NONE))
      perror("mprotect"), exit(2);
  }
  *(guards_start ? &a->before : &a->after) = 0;
  a->on_target = guards_start ? arenas[which] : arenas[which] + room - bytes(a);
}

static void release(const array *a) {
  (void)a;
}
#endif

static array make_array(int which, buffer b, int sites, int guards_start) {
  static char *copies[MOST_BUFFERS];
  const int count = b.content == HISTOGRAM ? BINS : (sites + b.block - 1) / b.block * b.block * b.fields;
  array a = {.type = b.type, .before = CANARIES, .count = count, .after = CANARIES};
  place_on_target(&a, which, guards_start);
  if (!copies[which]) copies[which] = allocate(3 * MOST_BYTES);
  a.forwards = copies[which];
  a.backwards = a.forwards + bytes(&a);
  a.translated = a.backwards + bytes(&a);
  fill_values(a.forwards, bytes(&a), b.type);
  if (b.content == MASK) fill_mask(first_element(&a, a.forwards), count, b.type.size);
  else if (b.content != VALUES) fill_table((int *)first_element(&a, a.forwards), count, b.content);
  copyToTarget(a.on_target, a.forwards, bytes(&a));
  return a;
}

static void choose_extent(int extent[3], const int fixed[3], int trial) {
  for (int axis = 0; axis < 3; axis++)
    extent[axis] = trial == TINY ? between(1, 3) : trial == LARGE ? between(10, 15) : between(3, 7);
  if (trial == FLAT) {
    extent[2] = between(3, 20);
    extent[between(0, 1)] = between(1, 2);
  } else if (trial == HUGE_LATTICE) {
    extent[1] = between(3, 24);
    extent[2] = between(0, 1) ? between(3, 40) : between(40, 150);
  } else if (trial >= FIRST_ROWS) {
    extent[2] = rows[trial - FIRST_ROWS] ? rows[trial - FIRST_ROWS] : between(6, 40);
  }
  for (int axis = 0; axis < 3; axis++)
    if (fixed[axis]) extent[axis] = fixed[axis];

  /* The outermost axis that is free makes up the size. */
  const int axis = fixed[0] ? 1 : 0;
  if (trial != HUGE_LATTICE || fixed[axis]) return;
  const int sites = between(0, 1) ? between(5000, 12000) : between(40000, MOST_SITES);
  extent[axis] = sites / (extent[1 - axis] * extent[2]);
}

static problem make_problem(const kernel *k, int trial) {
  static const int divisors[] = {1, -1, 2, 3, 7, -7, 16, -64, 641, 65537, 1 << 30, INT_MAX, INT_MIN};
  static const int halos[] = {0, 1, 1, 1, 2};
  problem p = {0};
  choose_extent(p.shape.extent, k->fixed_extent, trial);
  const int sites = p.shape.sites = p.shape.extent[0] * p.shape.extent[1] * p.shape.extent[2];
  const int plane = p.shape.extent[1] * p.shape.extent[2];
  p.shape.steps = (short)between(trial == TINY || trial >= FLAT ? 0 : 1, 3);
  p.shape.scale = random_real();
  p.shape.divisor = divisors[between(0, sizeof divisors / sizeof *divisors - 1)];
  p.shape.halo = halos[between(0, 4)];
  p.shape.start = between(0, 2) ? between(0, sites / 2) : between(0, 1) * plane;
  p.n = sites;
  if (trial == EMPTY) p.n = -5 * between(0, 1);
  else if (trial == ODD_EXTENT) p.n -= between(1, sites < 9 ? sites : 9);
  else if (trial >= FLAT && between(0, 2) == 0) p.n -= between(0, sites / 2);
  return p;
}

static int count_differences(const char *culprit, int which, const array *a, const char *copy) {
  if (memcmp(a->forwards, copy, bytes(a)) == 0) return 0;
  int differences = 0;
  element_type type;
  for (int at = 0; at < (int)bytes(a); at += type.size) {
    const int i = at / a->type.size - a->before, offset = at % a->type.size;
    const char *expected = a->forwards + at, *found = copy + at;
    type = type_at(a->type, offset);
    if (memcmp(expected, found, type.size) == 0) continue;
    if (type.is_real && isnan(real_at(expected, type)) && isnan(real_at(found, type))) continue;
    if (differences++ >= DIFFERENCES_SHOWN) continue;
    printf("%s: buffer[%d][%d]", culprit, which, i);
    if (type.size != a->type.size) printf(" at byte %d", offset);
    printf(" is ");
    print_number(found, type);
    printf(", not ");
    print_number(expected, type);
    puts(i < 0 || i >= a->count ? " (a canary)" : "");
  }
  return differences;
}

static int passes_trial(const kernel *translated, const kernel *sequential, int trial) {
  static lattice *shape_on_target;
  random_state = translated->seed * TRIALS + trial;
  random_bits();
  problem forwards = make_problem(translated, trial), backwards = forwards, on_target = forwards;
  const lattice shape = forwards.shape;
  snprintf(trial_description, sizeof trial_description,
           "extent {%d, %d, %d}, n = %d, steps = %d, divisor = %d, halo = %d, start = %d\n", shape.extent[0],
           shape.extent[1], shape.extent[2], forwards.n, shape.steps, shape.divisor, shape.halo, shape.start);
  double weights[FIELDS];
  for (int field = 0; field < FIELDS; field++) weights[field] = random_real();
  if (!shape_on_target) targetMalloc((void **)&shape_on_target, sizeof shape);
  copyToTarget(shape_on_target, &shape, sizeof shape);
  forwards.shape_in_memory = backwards.shape_in_memory = &shape;
  on_target.shape_in_memory = shape_on_target;

  /* The guard pages change sides from trial to trial, and in some trials from array to array. */
  const int side = (trial + translated->seed) % 2, is_mixed = between(0, 2) == 0;
  const int runs_backwards = trial != HUGE_LATTICE;
  array arrays[MOST_BUFFERS];
  int count = 0;
  for (; translated->buffers[count].fields; count++) {
    array *a = &arrays[count];
    *a = make_array(count, translated->buffers[count], shape.sites, (side + is_mixed * count) % 2);
    if (runs_backwards) memcpy(a->backwards, a->forwards, bytes(a));
    forwards.buffer[count] = first_element(a, a->forwards);
    backwards.buffer[count] = first_element(a, a->backwards);
    on_target.buffer[count] = first_element(a, a->on_target);
  }

  running = "the sequential form (the generator's fault)";
  set_sequential_constants(&shape, weights, 0);
  sequential->launch(&forwards);
  set_sequential_constants(&shape, weights, 1);
  if (runs_backwards) sequential->launch(&backwards);
  running = "the translated form";
  set_translated_constants(&shape, weights);
  translated->launch(&on_target);
  running = "the harness";

  int differences = 0;
  for (int i = 0; i < count; i++) {
    const array *a = &arrays[i];
    copyFromTarget(a->translated, a->on_target, bytes(a));
    if (runs_backwards) differences += count_differences("the generator's fault", i, a, a->backwards);
    differences += count_differences("translated", i, a, a->translated);
    release(a);
  }
  if (differences) printf("%d differences with %s", differences, trial_description);
  return differences == 0;
}

static int has_trial(const kernel *k, int trial) {
#ifdef __NVCC__
  /* Rows mean little to a GPU, and the executor is slow. */
  return trial <= LARGE || (trial != HUGE_LATTICE && (trial + k->seed) % 6 == 0);
#else
  return trial != HUGE_LATTICE || k->takes_huge_lattice;
#endif
}

int main(int argc, char **argv) {
  int failures = 0;
  report_crashes();
  for (int argument = 1; argument < argc; argument++) {
    const unsigned long seed = strtoul(argv[argument], NULL, 10);
    int k = 0, is_same = 1;
    while (translated_kernels[k].launch && translated_kernels[k].seed != seed) k++;
    if (!translated_kernels[k].launch) return fprintf(stderr, "no kernel has the seed %lu\n", seed), 2;
    printf("start %lu\n", seed);
    alarm(SECONDS_FOR_A_SEED);
    for (int trial = 0; is_same && trial < TRIALS; trial++)
      if (has_trial(&translated_kernels[k], trial))
        is_same = passes_trial(&translated_kernels[k], &sequential_kernels[k], trial);
    printf("%s %lu\n", is_same ? "same" : "different", seed);
    failures += !is_same;
  }
  return failures > 0;
}

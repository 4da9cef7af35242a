/* Usage: program SEED...
 * Runs both builds of each nest at several sizes. It prints "start SEED", any differences, and then
 * "same SEED" or "different SEED". */
#include <fenv.h>
#include <sys/mman.h>

#include "nests.h"
#include "trials.h"

enum { CANARIES = 16, MOST_RECORDS = 1024 };
enum { TINY, SMALL, OTHER_SMALL, MEDIUM, LOPSIDED, LARGE, TRIALS };

/* An array or a scalar. Canaries are counted among its elements, and `first` is the subscript of the first one. */
typedef struct {
  const char *name;
  element_type type;
  char *elements;
  long first, count;
  double scalar;
  void *pages; /* if the record owns its memory */
  size_t size_of_pages;
} record;

typedef struct {
  record records[MOST_RECORDS];
  int count;
} outcome;

static outcome *current;
static int trial, guards_start;

int choose(int least, int most) {
  return between(least, most);
}

int larger(int a, int b) {
  return a > b ? a : b;
}

int size_up_to(int most) {
  const int is_large = trial == LARGE || (trial == LOPSIDED && between(0, 1));
  int size = between(3, 12);
  if (is_large) size = between(most - most / 4, most);
  else if (trial == TINY || trial == LOPSIDED) size = between(0, 3);
  else if (trial == MEDIUM) size = between(8, most > 1000 ? 700 : 40);
  if (size > most) size = most;
  const size_t length = strlen(trial_description);
  snprintf(trial_description + length - 1, sizeof trial_description - length, " %d\n", size);
  return size;
}

int row_length_near(int extent) {
  return larger(0, extent + between(-2, 2));
}

int start_of_view(int size) {
  return between(0, 3) ? between(0, 3) : size;
}

static record *new_record(const char *name, element_type type) {
  if (current->count == MOST_RECORDS) puts("the nest has too many variables"), exit(2);
  record *r = &current->records[current->count++];
  *r = (record){.name = name, .type = type};
  return r;
}

static void fill(const record *r) {
  for (long i = 0; i < r->count; i++) {
    char *element = r->elements + i * r->type.size;
    const int digit = between(-9, 9);
    if (!r->type.is_real) set_integer(element, r->type.size, digit);
    else if (r->type.size == sizeof(float)) *(float *)element = (float)digit;
    else *(double *)element = digit;
  }
}

void watch(const char *name, void *array, long count, element_type type) {
  record *r = new_record(name, type);
  r->elements = array;
  r->count = count;
  fill(r);
}

/* One end meets a page that faults, and the other has canaries. */
void *new_numbers(const char *name, long count, element_type type) {
  record *r = new_record(name, type);
  r->count = count + CANARIES;
  const size_t page = sysconf(_SC_PAGESIZE), bytes = r->count * type.size, room = (bytes / page + 1) * page;
  r->size_of_pages = room + 2 * page;
  r->pages = mmap(NULL, r->size_of_pages, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  char *start = (char *)r->pages + page;
  if (r->pages == MAP_FAILED || mprotect(start, room, PROT_READ | PROT_WRITE)) perror("mmap"), exit(2);
  r->elements = guards_start ? start : start + room - bytes;
  r->first = guards_start ? 0 : -CANARIES;
  fill(r);
  return r->elements - r->first * type.size;
}

void *new_rows(const char *name, int rows, int columns, element_type type, int may_share) {
  char *numbers = new_numbers(name, (long)rows * columns, type);
  char **table = new_numbers(name, rows, ELEMENT(long));
  current->records[current->count - 1].count = 0; /* addresses differ between the builds */
  const int shares = may_share && between(0, 2), is_reversed = between(0, 1);
  for (int i = 0; i < rows; i++) {
    table[i] = numbers + (long)(is_reversed ? rows - 1 - i : i) * columns * type.size;
    if (shares && between(0, 2) == 0) table[i] = table[between(0, i)];
  }
  return table;
}

int *new_table(const char *name, int count) {
  int *table = new_numbers(name, count, ELEMENT(int));
  const int is_permutation = between(0, 1);
  for (int i = 0; i < count; i++) {
    const int other = between(0, i);
    if (is_permutation) table[i] = table[other], table[other] = i;
    else table[i] = between(0, count - 1);
  }
  return table;
}

void keep(const char *name, double value) {
  record *r = new_record(name, ELEMENT(double));
  r->scalar = value;
  r->elements = (char *)&r->scalar;
  r->count = 1;
}

/* Reals are compared by value, since the order of a minimum decides between the two zeros. */
static int count_differences(const record *expected, const record *found) {
  const element_type type = expected->type;
  if (memcmp(expected->elements, found->elements, expected->count * type.size) == 0) return 0;
  int differences = 0;
  for (long i = 0; i < expected->count; i++) {
    const char *right = expected->elements + i * type.size, *other = found->elements + i * type.size;
    if (type.is_real ? real_at(right, type) == real_at(other, type) : memcmp(right, other, type.size) == 0) continue;
    if (differences++ >= DIFFERENCES_SHOWN) continue;
    printf("translated: %s", expected->name);
    if (expected->count > 1) printf(", element %ld,", expected->first + i);
    printf(" is ");
    print_number(other, type);
    printf(", not ");
    print_number(right, type);
    puts("");
  }
  return differences;
}

static void run(const nest *n, const char *description, outcome *result) {
  for (int i = 0; i < result->count; i++)
    if (result->records[i].pages) munmap(result->records[i].pages, result->records[i].size_of_pages);
  result->count = 0;
  current = result;
  random_state = n->seed * TRIALS + trial;
  random_bits();
  guards_start = (trial + n->seed) % 2;
  snprintf(trial_description, sizeof trial_description, "trial %d, where n, m and p are\n", trial);
  running = description;
  n->run();
  running = "the harness";
}

static int passes_trial(int which) {
  static outcome expected, found;
  feclearexcept(FE_ALL_EXCEPT);
  run(&sequential_nests[which], "the sequential form (the generator's fault)", &expected);
  if (fetestexcept(FE_ALL_EXCEPT))
    return printf("inexact arithmetic (the generator's fault) in %s", trial_description), 0;
  run(&translated_nests[which], "the translated form", &found);
  int differences = 0;
  for (int i = 0; i < expected.count; i++) differences += count_differences(&expected.records[i], &found.records[i]);
  if (differences) printf("%d differences in %s", differences, trial_description);
  return differences == 0;
}

static int has_trial(unsigned long seed) {
#ifdef __NVCC__
  /* The executor is slow. */
  return trial < LOPSIDED || seed % 8 == (unsigned)trial;
#else
  (void)seed;
  return 1;
#endif
}

int main(int argc, char **argv) {
  int failures = 0;
  report_crashes();
  for (int argument = 1; argument < argc; argument++) {
    const unsigned long seed = strtoul(argv[argument], NULL, 10);
    int which = 0, is_same = 1;
    while (translated_nests[which].run && translated_nests[which].seed != seed) which++;
    if (!translated_nests[which].run) return fprintf(stderr, "no nest has the seed %lu\n", seed), 2;
    printf("start %lu\n", seed);
    alarm(SECONDS_FOR_A_SEED);
    for (trial = 0; is_same && trial < TRIALS; trial++)
      if (has_trial(seed)) is_same = passes_trial(which);
    printf("%s %lu\n", is_same ? "same" : "different", seed);
    failures += !is_same;
  }
  return failures > 0;
}

/* What the harness and both builds of a nest share. Each build makes the same calls, and gets the same numbers. */
#ifndef NESTS_H
#define NESTS_H
#include <math.h>
#include <stddef.h>

#include "element.h"

#ifndef NESTS
#define NESTS translated_nests
#endif

typedef struct { short x, y; } short_pair;
typedef struct { int x, y; } int_pair;
typedef struct { long x, y; } long_pair;
typedef struct { float x, y; } float_pair;
typedef struct { double x, y; } double_pair;
typedef struct { unsigned x, y; } unsigned_pair;

typedef struct {
  unsigned long seed;
  void (*run)(void);
} nest;

/* Both end with a null function. */
extern const nest translated_nests[], sequential_nests[];

/* Both ends are included. */
int choose(int least, int most);
int larger(int a, int b);

/* It may be zero. The trial decides how near it comes to `most`. */
int size_up_to(int most);

/* Often less than `extent`, so that rows overlap. It is never negative. */
int row_length_near(int extent);

/* Where a second pointer starts in an array of this size: at its start, just after it, or at its end. */
int start_of_view(int size);

/* These give memory with single digits in it, which is compared after the nest. */
void *new_numbers(const char *name, long count, element_type);
void *new_rows(const char *name, int rows, int columns, element_type, int may_share);
void watch(const char *name, void *array, long count, element_type);

/* Each element is less than `count`. In half of the tables, no two are equal. */
int *new_table(const char *name, int count);

/* A scalar's value after the region, to be compared. */
void keep(const char *name, double value);

#define ELEMENT(T) ((element_type)TYPE(T))
#define WATCH(array, T) watch(#array, array, sizeof array / sizeof(T), ELEMENT(T))
#define KEEP(scalar) keep(#scalar, scalar)

#endif

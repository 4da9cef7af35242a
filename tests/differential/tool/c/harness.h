/* What the harness and both forms of a kernel share. */
#ifndef HARNESS_H
#define HARNESS_H
#include <math.h>
#include <stddef.h>
#include <string.h>

enum { FIELDS = 3, MOST_BUFFERS = 8, BINS = 8 };

/* Converting a huge real or a NaN would be undefined. */
#define WHOLE(real) (fabs(real) < 1e6 ? (int)((real) * 64) : 7)

typedef struct {
  int extent[3];
  short steps; /* from 0 to 3 */
  double scale;
  int sites;
  int divisor; /* never zero */
} lattice;

/* The arguments of one launch. */
typedef struct {
  lattice shape;
  int n;                      /* at most shape.sites, and maybe zero or negative */
  void *buffer[MOST_BUFFERS]; /* FIELDS * shape.sites elements each */
  int *permutation;           /* of the sites */
  int *neighbour;             /* any site, for each site */
  int *histogram;             /* BINS counts */
} problem;

typedef struct {
  int size, is_real, is_signed;
} element_type;

#define TYPE(T) {sizeof(T), (T)0.5 != 0, (T)-1 < 1}

typedef struct {
  unsigned long seed;
  void (*launch)(const problem *);
  element_type types[MOST_BUFFERS + 1]; /* ends with size 0 */
} kernel;

/* Both end with a null launch. */
extern const kernel translated_kernels[], sequential_kernels[];

void set_translated_constants(const lattice *, const double weights[FIELDS]);
void set_sequential_constants(const lattice *, const double weights[FIELDS], int backwards);

#endif

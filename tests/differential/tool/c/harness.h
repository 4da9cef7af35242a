/* What the harness and both forms of a kernel share. */
#ifndef HARNESS_H
#define HARNESS_H
#include <math.h>
#include <stddef.h>
#include <string.h>

#include "element.h"

enum { FIELDS = 3, MOST_BUFFERS = 12, BINS = 8 };

/* Converting a huge real or a NaN would be undefined. */
#define WHOLE(real) (fabs(real) < 1e6 ? (int)((real) * 64) : 7)

/* A GPU's maths library rounds in its own way, so there both forms leave out such calls. */
#ifdef EXACT_MATHS_ONLY
#define INEXACT(function, argument) (argument)
#else
#define INEXACT(function, argument) function(argument)
#endif

typedef struct {
  int extent[3];
  short steps; /* from 0 to 3 */
  double scale;
  int sites;
  int divisor; /* never zero */
  int halo;    /* from 0 to 2 */
  int start;   /* from 0 to sites */
} lattice;

typedef struct {
  double x, y, z;
} vector;

/* It has no padding. */
typedef struct {
  double mass;
  float flow[2];
  int kind;
  short age;
  signed char flag;
  unsigned char tag;
} cell;

/* The arguments of one launch. */
typedef struct {
  lattice shape;
  const lattice *shape_in_memory;
  int n; /* at most shape.sites, and maybe zero or negative */
  void *buffer[MOST_BUFFERS];
} problem;

/* An element that is as large as a cell is a cell. */
#define CELL {sizeof(cell), 0, 0}

typedef enum {
  VALUES,
  PERMUTATION, /* of the sites */
  NEIGHBOURS,  /* any site, for each site */
  LINKS,       /* the same, or a negative number that would fault as a subscript */
  MASK,        /* runs of zeros and of other numbers */
  HISTOGRAM    /* BINS zeros */
} content;

/* It has `fields` elements for each site, once the sites are rounded up to whole blocks. */
typedef struct {
  element_type type;
  content content;
  int fields, block;
} buffer;

typedef struct {
  unsigned long seed;
  void (*launch)(const problem *);
  int takes_huge_lattice;
  int fixed_extent[3];              /* 0 where the harness chooses */
  buffer buffers[MOST_BUFFERS + 1]; /* ends with no fields */
} kernel;

/* Both end with a null launch. */
extern const kernel translated_kernels[], sequential_kernels[];

void set_translated_constants(const lattice *, const double weights[FIELDS]);
void set_sequential_constants(const lattice *, const double weights[FIELDS], int backwards);

#endif

/* The numbers that define the problems, for these kernels and for their rewrites in other languages. */
#define DT 0.125
#define OMEGA 0.8
#define GAMMA 1.4
#define ACTIVATION 2.5
#define BLOCK 8     /* sites in a block of the AoSoA layout */
#define ELL_WIDTH 7 /* entries in a row of the sparse matrix */
#define GROUPS 12   /* energy groups in a spectrum */

/* Initialisers: the eighth-order second derivative, and the D2Q9 model. */
#define WAVE_WEIGHTS {-205.0f / 72, 8.0f / 5, -1.0f / 5, 8.0f / 315, -1.0f / 560}
#define D2Q9_CX {0, 1, 0, -1, 0, 1, -1, -1, 1}
#define D2Q9_CY {0, 0, 1, 0, -1, 1, 1, -1, -1}
#define D2Q9_WEIGHTS {4.0 / 9, 1.0 / 9, 1.0 / 9, 1.0 / 9, 1.0 / 9, 1.0 / 36, 1.0 / 36, 1.0 / 36, 1.0 / 36}

/* A binomial filter. Its taps are numbered from 0 to 2 in each direction. */
static inline double filter_weight(int a, int b, int c) { return (1 + a % 2) * (1 + b % 2) * (1 + c % 2) / 64.0; }

static inline double group_energy(int group) { return 0.5 + 0.25 * group; }

/* The 2-D kernels lay the cube's sites out as a plane that is nearly square. */
static inline int plane_row_length(int edge) {
  int divisor = 1;
  for (int d = 2; d * d <= edge; d++)
    if (edge % d == 0) divisor = d;
  return edge * edge / divisor;
}

/* The diagonal, and then columns scattered in a band about it, as from a renumbered unstructured mesh. */
static inline int ell_column(int row, int entry, int rows) {
  unsigned hash = (unsigned)(row * ELL_WIDTH + entry) * 2246822519u;
  hash = (hash ^ hash >> 15) * 3266489917u;
  int column = row + (int)(hash >> 22) - 512;
  return entry == 0 || column < 0 || column >= rows ? row : column;
}

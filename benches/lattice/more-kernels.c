/* Kernels of other kinds than those of kernels.c, in a mix of styles. They were written before the
 * optimiser and with no thought for it: do not reword one to make it faster. */
#include <math.h>

#include "kernels.h"
#include "more/problem.h"
#include "targetDP.h"

#include "more/algebra.c"
#include "more/stencils.c"

#ifndef targetDoubleSum
/* For macro headers that have no reductions. */
static double targetDoubleSum(const double *terms, size_t count) {
  double sum = 0.0;
#pragma omp parallel for simd reduction(+ : sum)
  for (size_t i = 0; i < count; i++) sum += terms[i];
  return sum;
}
#endif

static int sites, rows, columns, groups;
static grid_t grid, *t_grid;
static int *t_ell_columns;

/* Made at the first step, which is not timed. On the lattices of other kernels it would take gigabytes. */
static const int *ell_columns(void) {
  if (t_ell_columns) return t_ell_columns;
  size_t bytes = sizeof(int) * ELL_WIDTH * sites;
  int *column = malloc(bytes);
  for (int k = 0; k < ELL_WIDTH; k++)
    for (int row = 0; row < sites; row++) column[k * sites + row] = ell_column(row, k, sites);
  targetMalloc((void **)&t_ell_columns, bytes);
  copyToTarget(t_ell_columns, column, bytes);
  free(column);
  return t_ell_columns;
}

static void step_wave(void *out, const void *in) {
  const float *fields = in;
  wave __targetLaunchNoStride__(sites)(grid, DT, out, fields, fields + sites, fields + 2 * sites);
}

static void step_smooth(void *out, const void *in) { smooth __targetLaunch__(sites)(out, in); }

static void step_d2q9(void *out, const void *in) {
  d2q9 __targetLaunchNoStride__(sites)(out, in, rows, columns, OMEGA);
}

static void step_periodic(void *out, const void *in) { periodic __targetLaunch__(sites)(out, in, DT); }

/* The velocities lie between 1 and 2, so in this frame half of them point each way. */
static void step_limiter(void *out, const void *in) {
  const double *fields = in;
  limiter __targetLaunch__(sites)(t_grid, out, fields, fields + sites, 1.5, DT);
}

static void step_life(void *out, const void *in) { life __targetLaunchNoStride__(sites)(out, in, rows, columns); }

static void step_traction(void *out, const void *in) {
  const double *fields = in;
  traction __targetLaunch__(sites)(out, fields, fields + 9 * sites);
}

static void step_euler(void *out, const void *in) {
  int in_whole_blocks = sites - sites % BLOCK;
  euler __targetLaunch__(in_whole_blocks)(out, in, in_whole_blocks);
}

static void step_su3(void *out, const void *in) {
  const su3_matrix_t *links = in;
  su3 __targetLaunchNoStride__(sites)(out, links, (const su3_vector_t *)(links + sites), sites);
}

static void step_sparse(void *out, const void *in) {
  ell_matrix_t matrix = {sites, ELL_WIDTH, ell_columns(), in};
  sparse __targetLaunch__(sites)(out, matrix, matrix.value + ELL_WIDTH * sites);
}

static void step_reaction(void *out, const void *in) {
  reaction __targetLaunchNoStride__(sites)(out, in, ACTIVATION, DT);
}

static void step_spectrum(void *out, const void *in) {
  double *fields = out;
  spectrum __targetLaunchNoStride__(sites)(fields, fields + sites, in, groups, sites);
}

/* The total replaces the first term, so that a checksum of the output covers it. */
static void step_energy(void *out, const void *in) {
  const double *fields = in;
  kinetic_energy __targetLaunch__(sites)(out, fields, fields + sites);
  double total = targetDoubleSum(out, sites);
  copyToTarget(out, &total, sizeof total);
}

/* The cells of `life` are ints. It writes them all, so a checksum that takes them for floats still tells. */
const kernel_t kernels[] = {
    {"wave", step_wave, 4, 3, 1},
    {"smooth", step_smooth, 8, 1, 1},
    {"d2q9", step_d2q9, 8, 9, 9},
    {"periodic", step_periodic, 8, 1, 1},
    {"limiter", step_limiter, 8, 2, 1},
    {"life", step_life, 4, 1, 1},
    {"traction", step_traction, 8, 12, 3},
    {"euler", step_euler, 8, 5, 5},
    {"su3", step_su3, 4, 24, 6},
    {"sparse", step_sparse, 8, ELL_WIDTH + 1, 1},
    {"reaction", step_reaction, 8, 2, 2},
    {"spectrum", step_spectrum, 8, GROUPS, 2},
    {"energy", step_energy, 8, 4, 1},
    {0}};

static void set_lattice(int edge) {
  int extent[3] = {edge, edge, edge};
  sites = edge * edge * edge;
  columns = plane_row_length(edge);
  rows = sites / columns;
  grid = (grid_t){edge, edge, edge, sites};
  copyConstToTarget(&tc_sites, &sites, sizeof sites);
  copyConstToTarget(tc_extent, extent, sizeof extent);
  copyConstToTarget(&tc_grid, &grid, sizeof grid);
  if (!t_grid) targetMalloc((void **)&t_grid, sizeof grid);
  copyToTarget(t_grid, &grid, sizeof grid);
  targetFree(t_ell_columns);
  t_ell_columns = NULL;
}

static void set_physics(void) {
  float wave_weights[5] = WAVE_WEIGHTS;
  double filter[3][3][3], energies[GROUPS], gamma = GAMMA;
  for (int a = 0; a < 3; a++)
    for (int b = 0; b < 3; b++)
      for (int c = 0; c < 3; c++) filter[a][b][c] = filter_weight(a, b, c);
  groups = GROUPS;
  for (int g = 0; g < groups; g++) energies[g] = group_energy(g);
  copyConstToTarget(tc_wave_weights, wave_weights, sizeof wave_weights);
  copyConstToTarget(tc_filter, filter, sizeof filter);
  copyConstToTarget(tc_group_energy, energies, sizeof energies);
  copyConstToTarget(&tc_gamma, &gamma, sizeof gamma);
}

void kernels_init(int edge) {
  set_lattice(edge);
  set_physics();
}

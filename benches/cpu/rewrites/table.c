#include "table.h"

#include "d3q19.h"
#include "more/problem.h"
#include "targetDP.h"

#define ENTRY(name, ...) {#name, step_##name, __VA_ARGS__},
const kernel_t kernels[] = {EACH_KERNEL(ENTRY){0}};

struct Parameters parameters = {
    .groups = GROUPS, .ell_width = ELL_WIDTH, .a = -1.0, .omega = OMEGA, .dt = DT, .gamma = GAMMA,
    .activation = ACTIVATION, .frame = 1.5, .cx = D2Q9_CX, .cy = D2Q9_CY, .w = D2Q9_WEIGHTS,
    .wave_weights = WAVE_WEIGHTS};

void kernels_init(int edge) {
  struct Parameters *p = &parameters;
  p->edge = edge;
  p->sites = edge * edge * edge;
  p->columns = plane_row_length(edge);
  p->rows = p->sites / p->columns;
  targetFree((void *)p->ell_column);
  p->ell_column = NULL;
  memcpy(p->cv, d3q19_cv, sizeof p->cv);
  for (int q = 0; q < NVEL; q++) p->wv[q] = d3q19_weight(q);
  for (int g = 0; g < GROUPS; g++) p->group_energy[g] = group_energy(g);
  for (int a = 0; a < 3; a++)
    for (int b = 0; b < 3; b++)
      for (int c = 0; c < 3; c++) p->filter[a][b][c] = filter_weight(a, b, c);
}

void make_ell_columns(void) {
  if (parameters.ell_column) return;
  int sites = parameters.sites, *column;
  targetMalloc((void **)&column, sizeof(int) * ELL_WIDTH * sites);
  for (int k = 0; k < ELL_WIDTH; k++)
    for (int row = 0; row < sites; row++) column[k * sites + row] = ell_column(row, k, sites);
  parameters.ell_column = column;
}

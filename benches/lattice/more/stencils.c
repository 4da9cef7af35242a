/* Kernels that read neighbouring sites. Part of more-kernels.c. */

typedef struct {
  int nx, ny, nz;
  int sites;
} grid_t;

__targetConst__ grid_t tc_grid;
__targetConst__ int tc_extent[3];
__targetConst__ float tc_wave_weights[5];
__targetConst__ double tc_filter[3][3][3];
__targetConst__ int tc_cx[9] = D2Q9_CX;
__targetConst__ int tc_cy[9] = D2Q9_CY;
__targetConst__ double tc_w[9] = D2Q9_WEIGHTS;

/* The acoustic wave equation, to eighth order in space: 25 points, and a halo of four. */
__targetEntry__ void wave(grid_t grid, float dt, float *next, const float *now, const float *before,
                          const float *speed) {
  int i;
  __targetTLPNoStride__(i, grid.sites) {
    int z = i % grid.nz;
    int y = (i / grid.nz) % grid.ny;
    int x = i / (grid.ny * grid.nz);
    if (x < 4 || x >= grid.nx - 4 || y < 4 || y >= grid.ny - 4 || z < 4 || z >= grid.nz - 4) continue;

    int xs = grid.ny * grid.nz, ys = grid.nz;
    float laplacian = 3.0f * tc_wave_weights[0] * now[i];
    for (int r = 1; r <= 4; r++)
      laplacian += tc_wave_weights[r] *
                   (now[i + r * xs] + now[i - r * xs] + now[i + r * ys] + now[i - r * ys] + now[i + r] + now[i - r]);
    float courant = speed[i] * dt;
    next[i] = 2.0f * now[i] - before[i] + courant * courant * laplacian;
  }
}

/* A 27-point filter. Halo lanes are masked, and read about a site that is safely inside. */
__targetEntry__ void smooth(double *out, const double *in) {
  int base;
  __targetTLP__(base, tc_grid.sites) {
    int v, x[VVL], y[VVL], z[VVL], mask[VVL];
    double sum[VVL];
    __targetILP__(v) {
      int coords[3];
      targetCoords3D(coords, tc_extent, base + v);
      mask[v] = 1;
      for (int d = 0; d < 3; d++)
        if (coords[d] == 0 || coords[d] == tc_extent[d] - 1) mask[v] = 0;
      x[v] = mask[v] ? coords[0] : 1;
      y[v] = mask[v] ? coords[1] : 1;
      z[v] = mask[v] ? coords[2] : 1;
      sum[v] = 0.0;
    }
    for (int dx = -1; dx <= 1; dx++)
      for (int dy = -1; dy <= 1; dy++)
        for (int dz = -1; dz <= 1; dz++) {
          double weight = tc_filter[dx + 1][dy + 1][dz + 1];
          __targetILP__(v) sum[v] += weight * in[targetIndex3D(x[v] + dx, y[v] + dy, z[v] + dz, tc_extent)];
        }
    __targetILP__(v) {
      if (mask[v]) out[base + v] = sum[v];
    }
  }
}

/* Lattice Boltzmann in two dimensions: streaming and collision in one pass. */
__targetEntry__ void d2q9(double *fnew, const double *f, int nx, int ny, double omega) {
  int site;
  __targetTLPNoStride__(site, nx * ny) {
    int x = site / ny, y = site % ny;
    if (x > 0 && x < nx - 1 && y > 0 && y < ny - 1) {
      double pulled[9], rho = 0.0, ux = 0.0, uy = 0.0;
      for (int p = 0; p < 9; p++) {
        pulled[p] = f[(p * nx + x - tc_cx[p]) * ny + y - tc_cy[p]];
        rho += pulled[p];
        ux += tc_cx[p] * pulled[p];
        uy += tc_cy[p] * pulled[p];
      }
      ux /= rho;
      uy /= rho;
      for (int p = 0; p < 9; p++) {
        double cu = tc_cx[p] * ux + tc_cy[p] * uy;
        double feq = tc_w[p] * rho * (1.0 + 3.0 * cu + 4.5 * cu * cu - 1.5 * (ux * ux + uy * uy));
        fnew[p * nx * ny + site] = pulled[p] + omega * (feq - pulled[p]);
      }
    }
  }
}

__target__ static int periodic_index(int x, int y, int z) {
  x = (x + tc_grid.nx) % tc_grid.nx;
  y = (y + tc_grid.ny) % tc_grid.ny;
  z = (z + tc_grid.nz) % tc_grid.nz;
  return (x * tc_grid.ny + y) * tc_grid.nz + z;
}

/* The Allen-Cahn equation in a periodic box, which has no halo. */
__targetEntry__ void periodic(double *next, const double *phi, double dt) {
  int base;
  __targetTLP__(base, tc_grid.sites) {
    int v;
    __targetILP__(v) {
      int i = base + v;
      int x = i / (tc_grid.ny * tc_grid.nz);
      int rest = i - x * tc_grid.ny * tc_grid.nz;
      int y = rest / tc_grid.nz;
      int z = rest - y * tc_grid.nz;
      double laplacian = phi[periodic_index(x + 1, y, z)] + phi[periodic_index(x - 1, y, z)] +
                         phi[periodic_index(x, y + 1, z)] + phi[periodic_index(x, y - 1, z)] +
                         phi[periodic_index(x, y, z + 1)] + phi[periodic_index(x, y, z - 1)] - 6.0 * phi[i];
      next[i] = phi[i] + dt * (laplacian + phi[i] - phi[i] * phi[i] * phi[i]);
    }
  }
}

__target__ static int in_halo(const grid_t *grid, int site, int width) {
  int x = site / grid->nz / grid->ny, y = site / grid->nz % grid->ny, z = site % grid->nz;
  if (x < width || x >= grid->nx - width) return 1;
  if (y < width || y >= grid->ny - width) return 1;
  if (z < width || z >= grid->nz - width) return 1;
  return 0;
}

__target__ static double van_leer(double left, double right) {
  if (left * right <= 0.0) return 0.0;
  return 2.0 * left * right / (left + right);
}

/* The flux through the face between site i and site i + 1. */
__target__ static double face_flux(const double *q, int i, double u) {
  if (u > 0.0) return u * (q[i] + 0.5 * van_leer(q[i] - q[i - 1], q[i + 1] - q[i]));
  return u * (q[i + 1] - 0.5 * van_leer(q[i + 1] - q[i], q[i + 2] - q[i + 1]));
}

/* Upwind advection along z with a flux limiter, in a frame that moves at the given speed. */
__targetEntry__ void limiter(const grid_t *grid, double *next, const double *q, const double *u, double frame,
                             double dt) {
  int base;
  __targetTLP__(base, grid->sites) {
    int v;
    __targetILP__(v) {
      int i = base + v;
      if (in_halo(grid, i, 2)) continue;
      next[i] = q[i] - dt * (face_flux(q, i, u[i] - frame) - face_flux(q, i - 1, u[i - 1] - frame));
    }
  }
}

/* Conway's game of life on a torus. A cell is alive if its lowest bit is set. */
__targetEntry__ void life(int *next, const int *board, int rows, int columns) {
  int cell;
  __targetTLPNoStride__(cell, rows * columns) {
    int row = cell / columns, column = cell % columns;
    int up = row == 0 ? rows - 1 : row - 1;
    int down = row == rows - 1 ? 0 : row + 1;
    int left = column == 0 ? columns - 1 : column - 1;
    int right = column == columns - 1 ? 0 : column + 1;
    int neighbours = (board[up * columns + left] & 1) + (board[up * columns + column] & 1) +
                     (board[up * columns + right] & 1) + (board[row * columns + left] & 1) +
                     (board[row * columns + right] & 1) + (board[down * columns + left] & 1) +
                     (board[down * columns + column] & 1) + (board[down * columns + right] & 1);
    next[cell] = neighbours == 3 || (neighbours == 2 && (board[cell] & 1));
  }
}

/* Kernels that need no coordinates. Part of more-kernels.c. */

__targetConst__ int tc_sites;
__targetConst__ double tc_gamma;
__targetConst__ double tc_group_energy[GROUPS];

/* The traction on a surface: a 3x3 stress times a normal, each stored site by site (AoS). */
__targetEntry__ void traction(double *force, const double *stress, const double *normal) {
  int base;
  __targetTLP__(base, tc_sites) {
    int a, b, v;
    double t[3][VVL];
    for (a = 0; a < 3; a++) {
      __targetILP__(v) t[a][v] = 0.0;
      for (b = 0; b < 3; b++) {
        __targetILP__(v) t[a][v] += stress[9 * (base + v) + 3 * a + b] * normal[3 * (base + v) + b];
      }
    }
    for (a = 0; a < 3; a++) {
      __targetILP__(v) force[3 * (base + v) + a] = t[a][v];
    }
  }
}

__target__ static int blocked(int site, int fields, int field) {
  return (site / BLOCK) * fields * BLOCK + field * BLOCK + site % BLOCK;
}

/* The flux of the Euler equations along x, from density, momentum and energy stored in blocks (AoSoA). */
__targetEntry__ void euler(double *flux, const double *state, int sites) {
  int base;
  __targetTLP__(base, sites) {
    int n, v;
    double q[5][VVL], u[VVL], pressure[VVL];
    for (n = 0; n < 5; n++) __targetILP__(v) q[n][v] = state[blocked(base + v, 5, n)];
    __targetILP__(v) {
      double kinetic = 0.5 * (q[1][v] * q[1][v] + q[2][v] * q[2][v] + q[3][v] * q[3][v]) / q[0][v];
      u[v] = q[1][v] / q[0][v];
      pressure[v] = (tc_gamma - 1.0) * (q[4][v] - kinetic);
    }
    for (n = 0; n < 5; n++) {
      __targetILP__(v) {
        double f = u[v] * q[n][v];
        if (n == 1) f += pressure[v];
        if (n == 4) f += pressure[v] * u[v];
        flux[blocked(base + v, 5, n)] = f;
      }
    }
  }
}

typedef struct {
  float re, im;
} complex_t;

typedef struct {
  complex_t c[3];
} su3_vector_t;

typedef struct {
  complex_t e[3][3];
} su3_matrix_t;

__target__ static complex_t multiply_add(complex_t a, complex_t b, complex_t sum) {
  sum.re += a.re * b.re - a.im * b.im;
  sum.im += a.re * b.im + a.im * b.re;
  return sum;
}

__target__ static su3_vector_t su3_multiply(const su3_matrix_t *m, const su3_vector_t *x) {
  su3_vector_t y;
  for (int a = 0; a < 3; a++) {
    complex_t sum = {0.0f, 0.0f};
    for (int b = 0; b < 3; b++) sum = multiply_add(m->e[a][b], x->c[b], sum);
    y.c[a] = sum;
  }
  return y;
}

/* Lattice QCD: each site's colour vector times its gauge link. */
__targetEntry__ void su3(su3_vector_t *out, const su3_matrix_t *link, const su3_vector_t *in, int sites) {
  int site;
  __targetTLPNoStride__(site, sites) { out[site] = su3_multiply(&link[site], &in[site]); }
}

typedef struct {
  int rows, width;
  const int *column;
  const double *value;
} ell_matrix_t;

/* A sparse matrix in ELLPACK form times a vector. */
__targetEntry__ void sparse(double *y, ell_matrix_t a, const double *x) {
  int base;
  __targetTLP__(base, a.rows) {
    int v;
    double sum[VVL];
    __targetILP__(v) sum[v] = 0.0;
    for (int k = 0; k < a.width; k++) {
      __targetILP__(v) {
        int entry = k * a.rows + base + v;
        sum[v] += a.value[entry] * x[a.column[entry]];
      }
    }
    __targetILP__(v) y[base + v] = sum[v];
  }
}

__target__ static double arrhenius(double temperature, double activation) {
  return sqrt(temperature) * exp(-activation / temperature);
}

/* A first-order reaction, integrated implicitly, and the heat that it releases. */
__targetEntry__ void reaction(double *out, const double *in, double activation, double dt) {
  int i;
  __targetTLPNoStride__(i, tc_sites) {
    double fuel = in[i], temperature = in[tc_sites + i];
    double left = fuel / (1.0 + dt * arrhenius(temperature, activation));
    out[i] = left;
    out[tc_sites + i] = temperature + (fuel - left);
  }
}

/* The mean energy of each site's spectrum, and its peak. The number of groups is an input. */
__targetEntry__ void spectrum(double *mean, double *peak, const double *flux, int groups, size_t sites) {
  size_t i;
  __targetTLPNoStride__(i, sites) {
    double total = 0.0, energy = 0.0, largest = 0.0;
    for (int g = 0; g < groups; g++) {
      double f = flux[g * sites + i];
      total += f;
      energy += tc_group_energy[g] * f;
      if (f > largest) largest = f;
    }
    mean[i] = energy / total;
    peak[i] = largest;
  }
}

/* Each site's kinetic energy, for the host to sum. */
__targetEntry__ void kinetic_energy(double *energy, const double *rho, const double *u) {
  int base;
  __targetTLP__(base, tc_sites) {
    int d, v;
    __targetILP__(v) energy[base + v] = 0.0;
    for (d = 0; d < 3; d++) {
      __targetILP__(v) {
        double ud = u[d * tc_sites + base + v];
        energy[base + v] += 0.5 * rho[base + v] * ud * ud;
      }
    }
  }
}

// The kernels of benches/lattice as an ISPC user would write them: stencils loop over the rows of the interior, so
// they need no coordinates and no halo test. Each call does one thread's part.
#include "parameters.h"

#define ARGUMENTS(type) \
  uniform type out[], const uniform type src[], const uniform Parameters *uniform p, uniform int part, uniform int parts
#define KERNEL(name, type) export void ispc_##name(ARGUMENTS(type))

static inline uniform int share(uniform int count, uniform int part, uniform int parts) {
  return (uniform int64)count * part / parts;
}

#define MY_SHARE(index, count) \
  for (uniform int index = share(count, part, parts), last = share(count, part + 1, parts); index < last; index++)

// The benchmark's lattices have a multiple of 64 sites.
#define FIRST_SITE(part) (32 * share(p->sites / 32, part, parts))
#define EACH_SITE(i) foreach (i = FIRST_SITE(part) ... FIRST_SITE(part + 1))

// A loop nest over the cube of edge `e`, less its halo.
#define EACH_INNER_SITE(i, halo)                \
  MY_SHARE(plane, e - 2 * halo)                 \
  for (uniform int y = halo; y < e - halo; y++) \
    foreach (i = ((plane + halo) * e + y) * e + halo ... ((plane + halo) * e + y + 1) * e - halo)

KERNEL(scale, double) {
  uniform int n = p->sites;
  uniform double a = p->a;
  for (uniform int d = 0; d < 3; d++) EACH_SITE(i) out[d * n + i] *= a;
}

KERNEL(triad, double) {
  uniform int n = p->sites;
  uniform double a = p->a;
  EACH_SITE(i) out[i] = src[i] + a * src[n + i];
}

KERNEL(gradient, double) {
  uniform int n = p->sites, e = p->edge;
  uniform int stride[3] = {e * e, e, 1};
  EACH_INNER_SITE(i, 1) {
    double laplacian = -6.0d * src[i];
#pragma unroll
    for (uniform int d = 0; d < 3; d++) {
      double ahead = src[i + stride[d]], behind = src[i - stride[d]];
      out[d * n + i] = 0.5d * (ahead - behind);
      laplacian += ahead + behind;
    }
    out[3 * n + i] = laplacian;
  }
}

KERNEL(propagate, double) {
  uniform int n = p->sites, e = p->edge;
  for (uniform int q = 0; q < 19; q++) {
    uniform int to = q * n, from = q * n - (p->cv[q][0] * e + p->cv[q][1]) * e - p->cv[q][2];
    EACH_INNER_SITE(i, 1) out[to + i] = src[from + i];
  }
}

static inline double equilibrium(uniform double weight, double rho, double cu, double u2) {
  return weight * rho * (1.0d + 3.0d * cu + 4.5d * cu * cu - 1.5d * u2);
}

KERNEL(collide, double) {
  uniform int n = p->sites;
  uniform double omega = p->omega, c[19][3];
  for (uniform int q = 0; q < 19; q++)
    for (uniform int d = 0; d < 3; d++) c[q][d] = p->cv[q][d];
  EACH_SITE(i) {
    double f[19], rho = 0, u[3] = {0, 0, 0};
    for (uniform int q = 0; q < 19; q++) {
      f[q] = out[q * n + i];
      rho += f[q];
      for (uniform int d = 0; d < 3; d++) u[d] += c[q][d] * f[q];
    }
    for (uniform int d = 0; d < 3; d++) u[d] /= rho;
    double u2 = u[0] * u[0] + u[1] * u[1] + u[2] * u[2];
    for (uniform int q = 0; q < 19; q++) {
      double cu = c[q][0] * u[0] + c[q][1] * u[1] + c[q][2] * u[2];
      out[q * n + i] = f[q] + omega * (equilibrium(p->wv[q], rho, cu, u2) - f[q]);
    }
  }
}

KERNEL(tensor, double) {
  uniform int n = p->sites;
  uniform double k = p->a, omega = p->omega;
  EACH_SITE(i) {
    double xx = src[i], xy = src[n + i], xz = src[2 * n + i], yy = src[3 * n + i], yz = src[4 * n + i];
    double q[3][3] = {{xx, xy, xz}, {xy, yy, yz}, {xz, yz, -xx - yy}}, square[3][3];
    for (uniform int a = 0; a < 3; a++)
      for (uniform int b = 0; b < 3; b++) square[a][b] = q[a][0] * q[0][b] + q[a][1] * q[1][b] + q[a][2] * q[2][b];
    double trace = square[0][0] + square[1][1] + square[2][2];
    for (uniform int a = 0; a < 3; a++) square[a][a] -= trace / 3.0d;
#pragma unroll
    for (uniform int a = 0; a < 3; a++)
#pragma unroll
      for (uniform int b = 0; b < 3; b++) out[(3 * a + b) * n + i] = (k - trace) * q[a][b] + omega * square[a][b];
  }
}

KERNEL(wave, float) {
  uniform int n = p->sites, e = p->edge, xs = p->edge * p->edge;
  uniform float dt = p->dt, w[5];
  for (uniform int r = 0; r < 5; r++) w[r] = p->wave_weights[r];
  EACH_INNER_SITE(i, 4) {
    float laplacian = 3.0f * w[0] * src[i];
#pragma unroll
    for (uniform int r = 1; r <= 4; r++)
      laplacian +=
          w[r] * (src[i + r * xs] + src[i - r * xs] + src[i + r * e] + src[i - r * e] + src[i + r] + src[i - r]);
    float courant = src[2 * n + i] * dt;
    out[i] = 2.0f * src[i] - src[n + i] + courant * courant * laplacian;
  }
}

KERNEL(smooth, double) {
  uniform int e = p->edge;
  EACH_INNER_SITE(i, 1) {
    double sum = 0;
#pragma unroll
    for (uniform int a = 0; a < 3; a++)
#pragma unroll
      for (uniform int b = 0; b < 3; b++)
#pragma unroll
        for (uniform int c = 0; c < 3; c++) sum += p->filter[a][b][c] * src[i + (((a - 1) * e + b - 1) * e + c - 1)];
    out[i] = sum;
  }
}

KERNEL(d2q9, double) {
  uniform int n = p->sites, columns = p->columns, from[9];
  uniform double omega = p->omega, cx[9], cy[9];
  for (uniform int q = 0; q < 9; q++) {
    cx[q] = p->cx[q];
    cy[q] = p->cy[q];
    from[q] = q * n - p->cx[q] * columns - p->cy[q];
  }
  MY_SHARE(x, p->rows - 2) foreach (i = (x + 1) * columns + 1 ... (x + 2) * columns - 1) {
    double f[9], rho = 0, ux = 0, uy = 0;
    for (uniform int q = 0; q < 9; q++) {
      f[q] = src[from[q] + i];
      rho += f[q];
      ux += cx[q] * f[q];
      uy += cy[q] * f[q];
    }
    ux /= rho;
    uy /= rho;
    for (uniform int q = 0; q < 9; q++)
      out[q * n + i] = f[q] + omega * (equilibrium(p->w[q], rho, cx[q] * ux + cy[q] * uy, ux * ux + uy * uy) - f[q]);
  }
}

// The two periodic kernels do the ends of each row apart, so that the rest needs no gather.
KERNEL(periodic, double) {
  uniform int e = p->edge;
  uniform double dt = p->dt;
  MY_SHARE(x, e) for (uniform int y = 0; y < e; y++) {
    uniform int row = (x * e + y) * e;
    uniform int east = ((x + 1) % e * e + y) * e, west = ((x + e - 1) % e * e + y) * e;
    uniform int north = (x * e + (y + 1) % e) * e, south = (x * e + (y + e - 1) % e) * e;
#define AROUND(z, below, above) \
  (src[east + z] + src[west + z] + src[north + z] + src[south + z] + src[row + above] + src[row + below])
#define ALLEN_CAHN(z, below, above) \
  out[row + z] = src[row + z] + dt * (AROUND(z, below, above) - src[row + z] * (5.0d + src[row + z] * src[row + z]))
    ALLEN_CAHN(0, e - 1, 1);
    foreach (z = 1 ... e - 1) ALLEN_CAHN(z, z - 1, z + 1);
    ALLEN_CAHN(e - 1, e - 2, 0);
  }
}

KERNEL(life, int) {
  uniform int rows = p->rows, columns = p->columns;
  MY_SHARE(x, rows) {
    uniform int row = x * columns, up = (x + rows - 1) % rows * columns, down = (x + 1) % rows * columns;
#define VERTICAL(y) ((src[up + y] & 1) + (src[down + y] & 1))
#define COLUMN(y) (VERTICAL(y) + (src[row + y] & 1))
#define LIVE(y, left, right) \
  out[row + y] = ((COLUMN(left) + VERTICAL(y) + COLUMN(right)) | (src[row + y] & 1)) == 3 ? 1 : 0
    LIVE(0, columns - 1, 1);
    foreach (y = 1 ... columns - 1) LIVE(y, y - 1, y + 1);
    LIVE(columns - 1, columns - 2, 0);
  }
}

static inline double face_flux(double u, double a, double b, double c, double d) {
  bool forward = u > 0.0d;
  double left = forward ? b - a : c - b, right = forward ? c - b : d - c;
  double slope = select(left * right <= 0.0d, 0.0d, 2.0d * left * right / (left + right));
  return u * (forward ? b + 0.5d * slope : c - 0.5d * slope);
}

KERNEL(limiter, double) {
  uniform int n = p->sites, e = p->edge;
  uniform double dt = p->dt, frame = p->frame;
  EACH_INNER_SITE(i, 2) {
    double ahead = face_flux(src[n + i] - frame, src[i - 1], src[i], src[i + 1], src[i + 2]);
    double behind = face_flux(src[n + i - 1] - frame, src[i - 2], src[i - 1], src[i], src[i + 1]);
    out[i] = src[i] - dt * (ahead - behind);
  }
}

KERNEL(traction, double) {
  const uniform double *uniform normal = src + 9 * p->sites;
  EACH_SITE(i) {
    double x = normal[3 * i], y = normal[3 * i + 1], z = normal[3 * i + 2];
    for (uniform int a = 0; a < 3; a++)
      out[3 * i + a] = src[9 * i + 3 * a] * x + src[9 * i + 3 * a + 1] * y + src[9 * i + 3 * a + 2] * z;
  }
}

// Blocks of 8 sites, with 5 fields in each.
KERNEL(euler, double) {
  uniform double gamma = p->gamma;
  MY_SHARE(block, p->sites / 8) foreach (lane = 0 ... 8) {
    int i = 40 * block + lane;
    double rho = src[i], mx = src[i + 8], my = src[i + 16], mz = src[i + 24], energy = src[i + 32];
    double u = mx / rho;
    double pressure = (gamma - 1.0d) * (energy - 0.5d * (mx * mx + my * my + mz * mz) / rho);
    out[i] = u * rho;
    out[i + 8] = u * mx + pressure;
    out[i + 16] = u * my;
    out[i + 24] = u * mz;
    out[i + 32] = u * energy + pressure * u;
  }
}

KERNEL(su3, float) {
  const uniform float *uniform colour = src + 18 * p->sites;
  EACH_SITE(i) {
    float x[6];
    for (uniform int k = 0; k < 6; k++) x[k] = colour[6 * i + k];
    for (uniform int a = 0; a < 3; a++) {
      float re = 0, im = 0;
      for (uniform int b = 0; b < 3; b++) {
        float link_re = src[18 * i + 6 * a + 2 * b], link_im = src[18 * i + 6 * a + 2 * b + 1];
        re += link_re * x[2 * b] - link_im * x[2 * b + 1];
        im += link_re * x[2 * b + 1] + link_im * x[2 * b];
      }
      out[6 * i + 2 * a] = re;
      out[6 * i + 2 * a + 1] = im;
    }
  }
}

KERNEL(sparse, double) {
  uniform int n = p->sites, width = p->ell_width;
  const uniform int *uniform column = (const uniform int *uniform)p->ell_column;
  const uniform double *uniform x = src + width * n;
  EACH_SITE(i) {
    double sum = 0;
    for (uniform int k = 0; k < width; k++) sum += src[k * n + i] * x[column[k * n + i]];
    out[i] = sum;
  }
}

KERNEL(reaction, double) {
  uniform int n = p->sites;
  uniform double dt = p->dt, activation = p->activation;
  EACH_SITE(i) {
    double fuel = src[i], temperature = src[n + i];
    double left = fuel / (1.0d + dt * sqrt(temperature) * exp(-activation / temperature));
    out[i] = left;
    out[n + i] = temperature + (fuel - left);
  }
}

KERNEL(spectrum, double) {
  uniform int n = p->sites, groups = p->groups;
  EACH_SITE(i) {
    double total = 0, energy = 0, largest = 0;
    for (uniform int g = 0; g < groups; g++) {
      double f = src[g * n + i];
      total += f;
      energy += p->group_energy[g] * f;
      largest = max(largest, f);
    }
    out[i] = energy / total;
    out[n + i] = largest;
  }
}

// It sums the terms as it writes them.
export uniform double ispc_energy(ARGUMENTS(double)) {
  uniform int n = p->sites;
  double total = 0;
  EACH_SITE(i) {
    double x = src[n + i], y = src[2 * n + i], z = src[3 * n + i];
    double term = 0.5d * src[i] * (x * x + y * y + z * z);
    out[i] = term;
    total += term;
  }
  return reduce_add(total);
}

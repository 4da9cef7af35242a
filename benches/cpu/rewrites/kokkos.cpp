// The kernels of benches/lattice as a Kokkos user would write them, over unmanaged views of the harness's arrays.
// Loop nests use MDRangePolicy or, under -DTEAMS, a team for each row and a ThreadVectorRange along it.
#include <Kokkos_Core.hpp>

extern "C" {
#include "table.h"
}

namespace {

const Parameters &p = parameters;

using Space = Kokkos::OpenMP;
using Range = Kokkos::RangePolicy<Space, Kokkos::IndexType<int>>;
using Teams = Kokkos::TeamPolicy<Space>;

template <class Shape>
using View =
    Kokkos::View<Shape, Kokkos::LayoutRight, Space, Kokkos::MemoryTraits<Kokkos::Unmanaged | Kokkos::Restrict>>;

// The harness owns `main`, and Kokkos cannot start before it, so the first view starts it.
void start_kokkos() { static const Kokkos::ScopeGuard guard; }

template <class Shape, class... Extents> View<Shape> view(const void *data, Extents... extents) {
  start_kokkos();
  return View<Shape>(static_cast<typename View<Shape>::pointer_type>(const_cast<void *>(data)), extents...);
}

// Indexed by field and site.
auto fields(const void *data, int count) { return view<double **>(data, count, p.sites); }

// Indexed by field, x, y and z.
template <class Element = double> auto cubes(const void *data, int count) {
  return view<Element ****>(data, count, p.edge, p.edge, p.edge);
}

template <class Body> void each_site(Body body) { Kokkos::parallel_for(Range(0, p.sites), body); }

template <class Body> void each_in_plane(int halo, int rows, int columns, Body body) {
#ifdef TEAMS
  Kokkos::parallel_for(Teams(rows - 2 * halo, 1), [=](const Teams::member_type &team) {
    int x = halo + team.league_rank();
    Kokkos::parallel_for(Kokkos::ThreadVectorRange(team, halo, columns - halo), [&](int y) { body(x, y); });
  });
#else
  using Nest = Kokkos::MDRangePolicy<Space, Kokkos::Rank<2>, Kokkos::IndexType<int>>;
  Kokkos::parallel_for(Nest({halo, halo}, {rows - halo, columns - halo}), body);
#endif
}

template <class Body> void each_in_cube(int halo, Body body) {
  int end = p.edge - halo;
#ifdef TEAMS
  int inner = end - halo;
  Kokkos::parallel_for(Teams(inner * inner, 1), [=](const Teams::member_type &team) {
    int x = halo + team.league_rank() / inner, y = halo + team.league_rank() % inner;
    Kokkos::parallel_for(Kokkos::ThreadVectorRange(team, halo, end), [&](int z) { body(x, y, z); });
  });
#else
  using Nest = Kokkos::MDRangePolicy<Space, Kokkos::Rank<3>, Kokkos::IndexType<int>>;
  Kokkos::parallel_for(Nest({halo, halo, halo}, {end, end, end}), body);
#endif
}

int before(int i, int count) { return i == 0 ? count - 1 : i - 1; }
int after(int i, int count) { return i == count - 1 ? 0 : i + 1; }

double equilibrium(double weight, double rho, double cu, double u2) {
  return weight * rho * (1.0 + 3.0 * cu + 4.5 * cu * cu - 1.5 * u2);
}

double van_leer(double left, double right) { return left * right <= 0.0 ? 0.0 : 2.0 * left * right / (left + right); }

double face_flux(double u, double a, double b, double c, double d) {
  return u * (u > 0.0 ? b + 0.5 * van_leer(b - a, c - b) : c - 0.5 * van_leer(c - b, d - c));
}

} // namespace

void step_scale(void *out, const void *) {
  auto field = fields(out, 3);
  each_site([=, a = p.a](int i) {
    for (int d = 0; d < 3; d++) field(d, i) *= a;
  });
}

void step_triad(void *out, const void *in) {
  auto sum = fields(out, 1), terms = fields(in, 2);
  each_site([=, a = p.a](int i) { sum(0, i) = terms(0, i) + a * terms(1, i); });
}

void step_gradient(void *out, const void *in) {
  auto result = cubes(out, 4), phi = cubes(in, 1);
  each_in_cube(1, [=](int x, int y, int z) {
    double ahead[3] = {phi(0, x + 1, y, z), phi(0, x, y + 1, z), phi(0, x, y, z + 1)};
    double behind[3] = {phi(0, x - 1, y, z), phi(0, x, y - 1, z), phi(0, x, y, z - 1)};
    double laplacian = -6.0 * phi(0, x, y, z);
    for (int d = 0; d < 3; d++) {
      result(d, x, y, z) = 0.5 * (ahead[d] - behind[d]);
      laplacian += ahead[d] + behind[d];
    }
    result(3, x, y, z) = laplacian;
  });
}

void step_propagate(void *out, const void *in) {
  auto next = cubes(out, 19), f = cubes(in, 19);
  each_in_cube(1, [=](int x, int y, int z) {
    for (int q = 0; q < 19; q++) next(q, x, y, z) = f(q, x - p.cv[q][0], y - p.cv[q][1], z - p.cv[q][2]);
  });
}

void step_collide(void *out, const void *) {
  auto field = fields(out, 19);
  each_site([=, omega = p.omega](int i) {
    double f[19], rho = 0.0, u[3] = {};
    for (int q = 0; q < 19; q++) {
      f[q] = field(q, i);
      rho += f[q];
      for (int d = 0; d < 3; d++) u[d] += p.cv[q][d] * f[q];
    }
    for (int d = 0; d < 3; d++) u[d] /= rho;
    double u2 = u[0] * u[0] + u[1] * u[1] + u[2] * u[2];
    for (int q = 0; q < 19; q++) {
      double cu = p.cv[q][0] * u[0] + p.cv[q][1] * u[1] + p.cv[q][2] * u[2];
      field(q, i) = f[q] + omega * (equilibrium(p.wv[q], rho, cu, u2) - f[q]);
    }
  });
}

void step_tensor(void *out, const void *in) {
  auto h = fields(out, 9), order = fields(in, 5);
  each_site([=, k = p.a, omega = p.omega](int i) {
    double xx = order(0, i), xy = order(1, i), xz = order(2, i), yy = order(3, i), yz = order(4, i);
    double q[3][3] = {{xx, xy, xz}, {xy, yy, yz}, {xz, yz, -xx - yy}}, square[3][3];
    for (int a = 0; a < 3; a++)
      for (int b = 0; b < 3; b++) square[a][b] = q[a][0] * q[0][b] + q[a][1] * q[1][b] + q[a][2] * q[2][b];
    double trace = square[0][0] + square[1][1] + square[2][2];
    for (int a = 0; a < 3; a++) square[a][a] -= trace / 3.0;
    for (int a = 0; a < 3; a++)
      for (int b = 0; b < 3; b++) h(3 * a + b, i) = (k - trace) * q[a][b] + omega * square[a][b];
  });
}

void step_wave(void *out, const void *in) {
  auto next = cubes<float>(out, 1), u = cubes<float>(in, 3);
  each_in_cube(4, [=, dt = float(p.dt)](int x, int y, int z) {
    float laplacian = 3.0f * p.wave_weights[0] * u(0, x, y, z);
    for (int r = 1; r <= 4; r++)
      laplacian += p.wave_weights[r] * (u(0, x + r, y, z) + u(0, x - r, y, z) + u(0, x, y + r, z) +
                                        u(0, x, y - r, z) + u(0, x, y, z + r) + u(0, x, y, z - r));
    float courant = u(2, x, y, z) * dt;
    next(0, x, y, z) = 2.0f * u(0, x, y, z) - u(1, x, y, z) + courant * courant * laplacian;
  });
}

void step_smooth(void *out, const void *in) {
  auto result = cubes(out, 1), field = cubes(in, 1);
  each_in_cube(1, [=](int x, int y, int z) {
    double sum = 0.0;
    for (int a = 0; a < 3; a++)
      for (int b = 0; b < 3; b++)
        for (int c = 0; c < 3; c++) sum += p.filter[a][b][c] * field(0, x + a - 1, y + b - 1, z + c - 1);
    result(0, x, y, z) = sum;
  });
}

void step_d2q9(void *out, const void *in) {
  auto next = view<double ***>(out, 9, p.rows, p.columns), old = view<double ***>(in, 9, p.rows, p.columns);
  each_in_plane(1, p.rows, p.columns, [=, omega = p.omega](int x, int y) {
    double f[9], rho = 0.0, ux = 0.0, uy = 0.0;
    for (int q = 0; q < 9; q++) {
      f[q] = old(q, x - p.cx[q], y - p.cy[q]);
      rho += f[q];
      ux += p.cx[q] * f[q];
      uy += p.cy[q] * f[q];
    }
    ux /= rho;
    uy /= rho;
    for (int q = 0; q < 9; q++)
      next(q, x, y) = f[q] + omega * (equilibrium(p.w[q], rho, p.cx[q] * ux + p.cy[q] * uy, ux * ux + uy * uy) - f[q]);
  });
}

void step_periodic(void *out, const void *in) {
  auto next = cubes(out, 1), phi = cubes(in, 1);
  each_in_cube(0, [=, e = p.edge, dt = p.dt](int x, int y, int z) {
    double here = phi(0, x, y, z);
    double laplacian = phi(0, after(x, e), y, z) + phi(0, before(x, e), y, z) + phi(0, x, after(y, e), z) +
                       phi(0, x, before(y, e), z) + phi(0, x, y, after(z, e)) + phi(0, x, y, before(z, e)) - 6.0 * here;
    next(0, x, y, z) = here + dt * (laplacian + here - here * here * here);
  });
}

void step_limiter(void *out, const void *in) {
  auto next = cubes(out, 1), state = cubes(in, 2);
  each_in_cube(2, [=, dt = p.dt, frame = p.frame](int x, int y, int z) {
    auto q = [&](int offset) { return state(0, x, y, z + offset); };
    double ahead = face_flux(state(1, x, y, z) - frame, q(-1), q(0), q(1), q(2));
    double behind = face_flux(state(1, x, y, z - 1) - frame, q(-2), q(-1), q(0), q(1));
    next(0, x, y, z) = q(0) - dt * (ahead - behind);
  });
}

void step_life(void *out, const void *in) {
  int rows = p.rows, columns = p.columns;
  auto next = view<int **>(out, rows, columns), board = view<int **>(in, rows, columns);
  each_in_plane(0, rows, columns, [=](int x, int y) {
    auto column = [&](int at) {
      return (board(before(x, rows), at) & 1) + (board(x, at) & 1) + (board(after(x, rows), at) & 1);
    };
    int alive = board(x, y) & 1;
    int neighbours = column(before(y, columns)) + column(y) + column(after(y, columns)) - alive;
    next(x, y) = (neighbours | alive) == 3;
  });
}

void step_traction(void *out, const void *in) {
  auto stress = view<double *[3][3]>(in, p.sites);
  auto force = view<double *[3]>(out, p.sites), normal = view<double *[3]>(stress.data() + stress.size(), p.sites);
  each_site([=](int i) {
    double x = normal(i, 0), y = normal(i, 1), z = normal(i, 2);
    for (int a = 0; a < 3; a++) force(i, a) = stress(i, a, 0) * x + stress(i, a, 1) * y + stress(i, a, 2) * z;
  });
}

void step_euler(void *out, const void *in) {
  int blocks = p.sites / 8;
  auto flux = view<double *[5][8]>(out, blocks), q = view<double *[5][8]>(in, blocks);
  each_in_plane(0, blocks, 8, [=, gamma = p.gamma](int b, int v) {
    double rho = q(b, 0, v), mx = q(b, 1, v), my = q(b, 2, v), mz = q(b, 3, v), energy = q(b, 4, v);
    double u = mx / rho, pressure = (gamma - 1.0) * (energy - 0.5 * (mx * mx + my * my + mz * mz) / rho);
    flux(b, 0, v) = u * rho;
    flux(b, 1, v) = u * mx + pressure;
    flux(b, 2, v) = u * my;
    flux(b, 3, v) = u * mz;
    flux(b, 4, v) = u * energy + pressure * u;
  });
}

void step_su3(void *out, const void *in) {
  using Complex = Kokkos::complex<float>;
  auto link = view<Complex *[3][3]>(in, p.sites);
  auto y = view<Complex *[3]>(out, p.sites), x = view<Complex *[3]>(link.data() + link.size(), p.sites);
  each_site([=](int i) {
    Complex x0 = x(i, 0), x1 = x(i, 1), x2 = x(i, 2);
    for (int a = 0; a < 3; a++) y(i, a) = link(i, a, 0) * x0 + link(i, a, 1) * x1 + link(i, a, 2) * x2;
  });
}

void step_sparse(void *out, const void *in) {
  make_ell_columns();
  auto column = view<int **>(p.ell_column, p.ell_width, p.sites);
  auto value = fields(in, p.ell_width), x = fields(value.data() + value.size(), 1), y = fields(out, 1);
  each_site([=, width = p.ell_width](int i) {
    double sum = 0.0;
    for (int k = 0; k < width; k++) sum += value(k, i) * x(0, column(k, i));
    y(0, i) = sum;
  });
}

void step_reaction(void *out, const void *in) {
  auto next = fields(out, 2), state = fields(in, 2);
  each_site([=, dt = p.dt, activation = p.activation](int i) {
    double fuel = state(0, i), temperature = state(1, i);
    double left = fuel / (1.0 + dt * Kokkos::sqrt(temperature) * Kokkos::exp(-activation / temperature));
    next(0, i) = left;
    next(1, i) = temperature + (fuel - left);
  });
}

void step_spectrum(void *out, const void *in) {
  auto result = fields(out, 2), flux = fields(in, p.groups);
  each_site([=, groups = p.groups](int i) {
    double total = 0.0, energy = 0.0, largest = 0.0;
    for (int g = 0; g < groups; g++) {
      total += flux(g, i);
      energy += p.group_energy[g] * flux(g, i);
      largest = Kokkos::max(largest, flux(g, i));
    }
    result(0, i) = energy / total;
    result(1, i) = largest;
  });
}

void step_energy(void *out, const void *in) {
  auto energy = fields(out, 1), state = fields(in, 4);
  auto add_term = [=](int i, double &sum) {
    double x = state(1, i), y = state(2, i), z = state(3, i);
    sum += energy(0, i) = 0.5 * state(0, i) * (x * x + y * y + z * z);
  };
  double total;
  Kokkos::parallel_reduce(Range(0, p.sites), add_term, total);
  energy(0, 0) = total;
}

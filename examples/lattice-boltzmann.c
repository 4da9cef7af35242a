/* A D3Q19 lattice Boltzmann solver (BGK collisions, Guo forcing, halfway bounce-back).
 *
 * A body force sets the fluid in a square duct moving from rest. The program compares the flow with the
 * exact solution, reports its own speed, and draws a picture.
 *
 *   lattice-boltzmann [WIDTH [STEPS [PICTURE.png]]]      defaults: 24, 2 * WIDTH^2, duct.png
 *
 * The duct runs along x, is periodic, and holds WIDTH^3 fluid sites. Around them lies one layer of
 * solid sites in y and z, and of halo sites in x. Arrays are SoA: f[q * sites + site].
 */
#include <math.h>
#include <sys/time.h>

#include "duct-picture.h"
#include "targetDP.h"

#define Q 19
#define PI 3.14159265358979323846

/* With this relaxation time, a bounce-back wall lies halfway between two sites. */
#define TAU (0.5 + sqrt(3.0) / 4)
#define VISCOSITY ((TAU - 0.5) / 3)

/* After the rest velocity, opposite velocities are neighbours in the table. */
#define OPPOSITE(q) ((q) == 0 ? 0 : (q) % 2 ? (q) + 1 : (q) - 1)

static __targetConst__ const int velocity[Q][3] = {
    {0, 0, 0},
    {1, 0, 0}, {-1, 0, 0},  {0, 1, 0},  {0, -1, 0}, {0, 0, 1}, {0, 0, -1},
    {1, 1, 0}, {-1, -1, 0}, {1, -1, 0}, {-1, 1, 0},
    {1, 0, 1}, {-1, 0, -1}, {1, 0, -1}, {-1, 0, 1},
    {0, 1, 1}, {0, -1, -1}, {0, 1, -1}, {0, -1, 1}};

static __targetConst__ const double weight[Q] = {
    1.0 / 3,
    1.0 / 18, 1.0 / 18, 1.0 / 18, 1.0 / 18, 1.0 / 18, 1.0 / 18,
    1.0 / 36, 1.0 / 36, 1.0 / 36, 1.0 / 36, 1.0 / 36, 1.0 / 36,
    1.0 / 36, 1.0 / 36, 1.0 / 36, 1.0 / 36, 1.0 / 36, 1.0 / 36};

typedef struct {
  int extent[3]; /* with walls and halo */
  int plane;     /* sites with the same x */
  int sites;
  double omega; /* 1 / TAU */
  double force; /* along x, per unit volume */
} lattice;

static __targetConst__ lattice t_duct;

/* Marks the walls, and puts the fluid at rest. The arrays hold the state just after a collision, which
 * has half a step's push more momentum than the fluid. */
__targetEntry__ void initialise(double *f, char *solid) {
  __targetTLPNoStride__(int site, t_duct.sites) {
    int at[3];
    targetCoords3D(at, t_duct.extent, site);
    solid[site] = at[1] == 0 || at[1] == t_duct.extent[1] - 1 || at[2] == 0 || at[2] == t_duct.extent[2] - 1;
    for (int q = 0; q < Q; q++) f[q * t_duct.sites + site] = weight[q] * (1 + 1.5 * velocity[q][0] * t_duct.force);
  }
}

/* Fills the halo at each end of the duct with what enters there from the other end. */
__targetEntry__ void wrap_around(double *f) {
  const int plane = t_duct.plane, length = t_duct.sites - 2 * plane;
  __targetTLP__(int base, plane) {
    for (int q = 0; q < Q; q++) {
      double *halo = f + q * t_duct.sites + base;
      if (velocity[q][0] > 0) __targetILP__(int v) halo[v] = halo[length + v];
      if (velocity[q][0] < 0) __targetILP__(int v) halo[plane + length + v] = halo[plane + v];
    }
  }
}

/* One time step. Each site pulls its populations from its neighbours and relaxes them, so that every
 * value is read once and written once. */
__targetEntry__ void stream_and_collide(double *restrict next, const double *restrict last,
                                        const char *restrict solid) {
  const int sites = t_duct.sites;
  const double omega = t_duct.omega, force = t_duct.force;
  /* Leaving out a halo plane and a row of wall at each end keeps every neighbour inside the arrays. */
  const int first = t_duct.plane + t_duct.extent[2];

  __targetTLP__(int base, sites - 2 * first) {
    double f[Q][VVL], density[VVL], u[3][VVL];

    __targetILP__(int v) {
      density[v] = 0;
      u[0][v] = force / 2;
      u[1][v] = u[2][v] = 0;
    }

    for (int q = 0; q < Q; q++) {
      const int step = targetIndex3D(velocity[q][0], velocity[q][1], velocity[q][2], t_duct.extent);
      __targetILP__(int v) {
        const int site = first + base + v;
        /* What would come out of a wall is what went into it, reversed. */
        f[q][v] = solid[site - step] ? last[OPPOSITE(q) * sites + site] : last[q * sites + site - step];
        density[v] += f[q][v];
        for (int axis = 0; axis < 3; axis++) u[axis][v] += velocity[q][axis] * f[q][v];
      }
    }

    __targetILP__(int v) {
      const double volume = 1 / density[v];
      for (int axis = 0; axis < 3; axis++) u[axis][v] *= volume;
    }

    for (int q = 0; q < Q; q++) {
      __targetILP__(int v) {
        const int site = first + base + v;
        const double along = velocity[q][0] * u[0][v] + velocity[q][1] * u[1][v] + velocity[q][2] * u[2][v];
        const double squared = u[0][v] * u[0][v] + u[1][v] * u[1][v] + u[2][v] * u[2][v];
        const double equilibrium = weight[q] * density[v] * (1 + 3 * along + 4.5 * along * along - 1.5 * squared);
        const double push = weight[q] * force * (3 * (velocity[q][0] - u[0][v]) + 9 * along * velocity[q][0]);
        if (!solid[site]) next[q * sites + site] = f[q][v] + omega * (equilibrium - f[q][v]) + (1 - omega / 2) * push;
      }
    }
  }
}

/* The speed along the duct, over the fluid sites of the cross-section at x. */
__targetEntry__ void measure_speed(double *speed, const double *f, int x, int width) {
  __targetTLPNoStride__(int i, width * width) {
    const int site = targetIndex3D(x, 1 + i / width, 1 + i % width, t_duct.extent);
    double density = 0, momentum = -t_duct.force / 2;
    for (int q = 0; q < Q; q++) {
      density += f[q * t_duct.sites + site];
      momentum += velocity[q][0] * f[q * t_duct.sites + site];
    }
    speed[i] = momentum / density;
  }
}

static double seconds(void) {
  struct timeval now;
  gettimeofday(&now, NULL);
  return now.tv_sec + 1e-6 * now.tv_usec;
}

/* Runs the simulation, fills `speed`, and returns the seconds that the time steps took. */
static double simulate(double *speed, int width, int steps, double force) {
  const int side = width + 2;
  const lattice duct = {{side, side, side}, side * side, side * side * side, 1 / TAU, force};
  double *t_f[2], *t_speed;
  char *t_solid;

  copyConstToTarget(&t_duct, &duct, sizeof duct);
  targetMalloc((void **)&t_solid, duct.sites);
  targetMalloc((void **)&t_speed, sizeof(double) * width * width);
  for (int copy = 0; copy < 2; copy++) {
    targetMalloc((void **)&t_f[copy], sizeof(double) * Q * duct.sites);
    initialise __targetLaunchNoStride__(duct.sites)(t_f[copy], t_solid);
  }
  targetSynchronize();

  const double start = seconds();
  for (int step = 0; step < steps; step++) {
    wrap_around __targetLaunch__(duct.plane)(t_f[step % 2]);
    stream_and_collide __targetLaunch__(duct.sites)(t_f[1 - step % 2], t_f[step % 2], t_solid);
  }
  targetSynchronize();
  const double elapsed = seconds() - start;

  measure_speed __targetLaunchNoStride__(width * width)(t_speed, t_f[steps % 2], 1, width);
  copyFromTarget(speed, t_speed, sizeof(double) * width * width);
  targetFree(t_f[0]);
  targetFree(t_f[1]);
  targetFree(t_solid);
  targetFree(t_speed);
  return elapsed;
}

/* Adds up the solution of du/dt = force + viscosity * laplacian(u), with u = 0 at the start and on the
 * walls. It is a double sine series, each of whose modes approaches its steady value at its own rate. */
static void add_exact_speed(double *speed, int width, double time, double force) {
  const int modes = 100 + 2 * width;
  const double k = PI / width;
  for (int y = 0; y < width; y++)
    for (int n = 1; n < modes; n += 2) {
      double amplitude = 0;
      for (int m = 1; m < modes; m += 2) {
        const double rate = VISCOSITY * k * k * (m * m + n * n);
        amplitude += 16 * force / (PI * PI * m * n) * (1 - exp(-rate * time)) / rate * sin(m * k * (y + 0.5));
      }
      for (int z = 0; z < width; z++) speed[y * width + z] += amplitude * sin(n * k * (z + 0.5));
    }
}

static double relative_error(const double *speed, const double *exact, int count) {
  double error = 0, size = 0;
  for (int i = 0; i < count; i++) {
    error += (speed[i] - exact[i]) * (speed[i] - exact[i]);
    size += exact[i] * exact[i];
  }
  return sqrt(error / size);
}

static int whole_number(const char *name, const char *text, int least, int most) {
  char *end;
  const long value = strtol(text, &end, 10);
  if (*end == '\0' && value >= least && value <= most) return (int)value;
  fprintf(stderr, "%s must be a whole number from %d to %d, not '%s'\n", name, least, most, text);
  fprintf(stderr, "usage: lattice-boltzmann [WIDTH [STEPS [PICTURE.png]]]\n");
  exit(2);
}

int main(int argc, char **argv) {
  /* Beyond this width, an index into f would not fit an int. */
  const int width = argc > 1 ? whole_number("WIDTH", argv[1], 4, 480) : 24;
  const int steps = argc > 2 ? whole_number("STEPS", argv[2], 1, 1000000000) : 2 * width * width;
  const char *picture = argc > 3 ? argv[3] : "duct.png";
  /* The steady flow then peaks near 0.02, far below the speed of sound. */
  const double force = 0.27 * VISCOSITY / (width * width);

  double *speed = calloc(width * width, sizeof *speed), *exact = calloc(width * width, sizeof *exact);
  if (!speed || !exact) return perror("calloc"), 1;
  const double elapsed = simulate(speed, width, steps, force);
  add_exact_speed(exact, width, steps, force);

  /* The method is of second order in the duct's width and, early on, in the boundary layer's. */
  const double error = relative_error(speed, exact, width * width);
  const double limit = 0.5 / (width * width) + 0.1 / steps;
  printf("duct of %d x %d x %d sites, %d steps in %.2f s\n", width, width, width, steps, elapsed);
  printf("%.1f million site updates a second\n", 1e-6 * width * width * width * steps / elapsed);
  printf("error against the exact solution: %.2e (limit %.2e)\n", error, limit);

  if (!write_duct_picture(picture, speed, exact, width)) return perror(picture), 1;
  printf("picture written to %s\n", picture);
  free(speed);
  free(exact);
  puts(error < limit ? "ok" : "wrong");
  return !(error < limit);
}

/* The kernels of a D3Q19 lattice Boltzmann solver (BGK collisions, Guo forcing, halfway bounce-back).
 *
 * The fluid is in a square duct that runs along x. Around it lies one layer of solid sites in y and z, and
 * of halo sites in x. Arrays are SoA: f[q * sites + site]. */
#ifndef DUCT_KERNELS_H
#define DUCT_KERNELS_H

#include <math.h>

#include "targetDP.h"

#define Q 19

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

/* One time step of some planes. Each site pulls its populations from its neighbours and relaxes them, so
 * that every value is read once and written once. */
__targetEntry__ void stream_and_collide(double *restrict next, const double *restrict last,
                                        const char *restrict solid, int first_plane, int planes) {
  const int sites = t_duct.sites;
  const double omega = t_duct.omega, force = t_duct.force;
  /* Leaving out a row of wall at each end keeps every neighbour inside the arrays. */
  const int row = t_duct.extent[2], first = first_plane * t_duct.plane + row;

  __targetTLP__(int base, planes * t_duct.plane - 2 * row) {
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

static lattice duct_of(int length, int width) {
  const int side = width + 2;
  /* The steady flow then peaks near 0.02, far below the speed of sound. */
  const double force = 0.27 * VISCOSITY / (width * width);
  return (lattice){{length + 2, side, side}, side * side, (length + 2) * side * side, 1 / TAU, force};
}

#endif

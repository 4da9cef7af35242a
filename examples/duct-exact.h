/* The exact flow in a square duct, which a body force sets moving from rest. */
#ifndef DUCT_EXACT_H
#define DUCT_EXACT_H

#include "duct-kernels.h"

#define PI 3.14159265358979323846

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

/* Fills `exact`, and prints how far `speed` is from it. */
static int is_near_exact(const double *speed, double *exact, int width, int steps) {
  add_exact_speed(exact, width, steps, duct_of(1, width).force);
  /* The method is of second order in the duct's width and, early on, in the boundary layer's. */
  const double error = relative_error(speed, exact, width * width);
  const double limit = 0.5 / (width * width) + 0.1 / steps;
  printf("error against the exact solution: %.2e (limit %.2e)\n", error, limit);
  return error < limit;
}

#endif

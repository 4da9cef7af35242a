/* Draws the flow in a square duct. On the left, the speed over a cross-section, with contours. On the
 * right, profiles along a few of its rows: lines for the exact solution, dots for the simulation. */
#ifndef DUCT_PICTURE_H
#define DUCT_PICTURE_H

#include <math.h>

#include "png-writer.h"

enum { PANEL = 440, MARGIN = 30, WALL = 8, CONTOURS = 12 };
enum { PICTURE_WIDTH = 2 * PANEL + 3 * MARGIN, PICTURE_HEIGHT = PANEL + 2 * MARGIN };

typedef struct {
  double red, green, blue;
} colour;

static const colour background = {17, 19, 28}, wall_grey = {112, 118, 134}, white = {255, 255, 255};
static unsigned char pixels[PICTURE_HEIGHT][PICTURE_WIDTH][3];

static colour mix(colour a, colour b, double part) {
  part = fmin(fmax(part, 0), 1);
  return (colour){a.red + part * (b.red - a.red), a.green + part * (b.green - a.green),
                  a.blue + part * (b.blue - a.blue)};
}

/* From dark to bright, for speeds from 0 to 1. */
static colour colour_of(double speed) {
  static const colour stops[] = {{20, 14, 64},  {84, 24, 128},  {164, 44, 122},
                                 {230, 84, 84}, {252, 160, 70}, {253, 240, 170}};
  const double place = 5 * fmin(fmax(speed, 0), 0.9999);
  return mix(stops[(int)place], stops[(int)place + 1], place - (int)place);
}

static void paint(int x, int y, colour ink, double cover) {
  if (x < 0 || x >= PICTURE_WIDTH || y < 0 || y >= PICTURE_HEIGHT) return;
  unsigned char *pixel = pixels[y][x];
  const colour mixed = mix((colour){pixel[0], pixel[1], pixel[2]}, ink, cover);
  pixel[0] = (unsigned char)mixed.red, pixel[1] = (unsigned char)mixed.green, pixel[2] = (unsigned char)mixed.blue;
}

static void paint_box(int left, int top, int width, int height, colour ink) {
  for (int y = top; y < top + height; y++)
    for (int x = left; x < left + width; x++) paint(x, y, ink, 1);
}

static void paint_dot(double centre_x, double centre_y, double radius, colour ink) {
  for (int y = (int)(centre_y - radius) - 1; y <= centre_y + radius + 1; y++)
    for (int x = (int)(centre_x - radius) - 1; x <= centre_x + radius + 1; x++)
      paint(x, y, ink, radius + 0.5 - hypot(x - centre_x, y - centre_y));
}

/* Beyond a wall lies the flow's negative mirror image, so that it is zero on the wall. */
static double site_speed(const double *speed, int width, int row, int column) {
  if (row < 0 || row >= width) return -site_speed(speed, width, row < 0 ? 0 : width - 1, column);
  if (column < 0 || column >= width) return -site_speed(speed, width, row, column < 0 ? 0 : width - 1);
  return speed[row * width + column];
}

/* Interpolates between sites, at a place given in a panel's pixels. */
static double speed_at(const double *speed, int width, double x, double y) {
  const double across = x * width / PANEL - 0.5, down = y * width / PANEL - 0.5;
  const int column = (int)floor(across), row = (int)floor(down);
  double sum = 0;
  for (int r = row; r <= row + 1; r++)
    for (int c = column; c <= column + 1; c++)
      sum += (1 - fabs(down - r)) * (1 - fabs(across - c)) * site_speed(speed, width, r, c);
  return sum;
}

static void draw_cross_section(const double *speed, int width, double peak) {
  paint_box(MARGIN - WALL, MARGIN - WALL, PANEL + 2 * WALL, PANEL + 2 * WALL, wall_grey);
  for (int y = 0; y < PANEL; y++)
    for (int x = 0; x < PANEL; x++) {
      const double here = speed_at(speed, width, x + 0.5, y + 0.5) / peak;
      const double slope = hypot(speed_at(speed, width, x + 1, y + 0.5) - speed_at(speed, width, x, y + 0.5),
                                 speed_at(speed, width, x + 0.5, y + 1) - speed_at(speed, width, x + 0.5, y)) / peak;
      const double contour = (floor(here * CONTOURS) + 0.5) / CONTOURS;
      paint(MARGIN + x, MARGIN + y, colour_of(here), 1);
      paint(MARGIN + x, MARGIN + y, white, 0.5 * (1 - fabs(here - contour) / (slope + 1e-12)));
    }
}

static void draw_profiles(const double *speed, const double *exact, int width, double peak) {
  const int left = PANEL + 2 * MARGIN, bottom = MARGIN + PANEL;
  const int rows[] = {width / 32, width / 10, width / 5, width / 2};
  const double scale = 0.97 * PANEL / peak;
  paint_box(left, bottom, PANEL, 1, wall_grey);
  for (int k = 0; k < 4; k++) {
    const double y = (rows[k] + 0.5) * PANEL / width;
    for (double x = 0; x <= PANEL; x += 0.125) {
      const double value = speed_at(exact, width, x, y);
      paint_dot(left + x, bottom - scale * value, 0.7, mix(colour_of(value / peak), white, 0.2));
    }
    for (int column = 0; column < width; column += 1 + width / 64) {
      const double value = fmin(fmax(speed[rows[k] * width + column], 0), 2 * peak);
      paint_dot(left + (column + 0.5) * PANEL / width, bottom - scale * value, 2.5, white);
    }
  }
}

/* Both fields have `width` by `width` sites. Returns whether the file was written. */
static int write_duct_picture(const char *path, const double *speed, const double *exact, int width) {
  const double peak = exact[width / 2 * width + width / 2];
  paint_box(0, 0, PICTURE_WIDTH, PICTURE_HEIGHT, background);
  draw_cross_section(speed, width, peak);
  draw_profiles(speed, exact, width, peak);
  return write_png(path, (const unsigned char *)pixels, PICTURE_WIDTH, PICTURE_HEIGHT);
}

#endif

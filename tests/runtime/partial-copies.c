/* Masks, lists, pointer maps, edges and halos move the chosen sites, and leave the others alone. */
#include "check.h"

enum { FIELDS = 3, MOST_SITES = 32 * 33 * 34, UNTOUCHED = -1 };
enum { SOA, AOS };

static int extent[3], sites;
static char chosen[MOST_SITES];
static double numbered[FIELDS * MOST_SITES], got[FIELDS * MOST_SITES], *t_numbered, *t_got;

static int coordinate(int site, int axis) {
  return axis == 0 ? site / (extent[1] * extent[2]) : axis == 1 ? site / extent[2] % extent[1] : site % extent[2];
}

static int got_the_chosen_sites(int layout) {
  for (int i = 0; i < FIELDS * sites; i++)
    if (got[i] != (chosen[layout == SOA ? i % sites : i / FIELDS] ? i : UNTOUCHED)) return 0;
  return 1;
}

#define CHECK_TO(layout, copy, ...) \
  do { \
    targetSetConstant(t_got, UNTOUCHED, FIELDS * sites); \
    copy(t_got, numbered, __VA_ARGS__); \
    copyFromTarget(got, t_got, FIELDS * sites * sizeof(double)); \
    CHECK(got_the_chosen_sites(layout)); \
  } while (0)

#define CHECK_FROM(layout, copy, ...) \
  do { \
    for (int i = 0; i < FIELDS * sites; i++) got[i] = UNTOUCHED; \
    copy(got, t_numbered, __VA_ARGS__); \
    CHECK(got_the_chosen_sites(layout)); \
  } while (0)

/* Leaves out every `gap`-th site: at 1, all of them. */
static void check_masks_and_lists(int gap) {
  static int list[MOST_SITES + 1];
  int count = 0;
  for (int site = sites - 1; site >= 0; site--) {
    chosen[site] = site % gap ? (char)(site % 2 ? 1 : -3) : 0;
    if (chosen[site]) list[count++] = site;
  }
  if (count > 0) list[count++] = list[0];
  CHECK_TO(SOA, copyToTargetMasked, sites, FIELDS, chosen);
  CHECK_FROM(SOA, copyFromTargetMasked, sites, FIELDS, chosen);
  CHECK_TO(AOS, copyToTargetMaskedAoS, sites, FIELDS, chosen);
  CHECK_FROM(AOS, copyFromTargetMaskedAoS, sites, FIELDS, chosen);
  CHECK_TO(SOA, copyToTargetSubset, list, count, sites, FIELDS);
  CHECK_FROM(SOA, copyFromTargetSubset, list, count, sites, FIELDS);
}

static void check_pointer_map(int neighbours) {
  static void *map[MOST_SITES];
  const int centres[] = {0, sites / 2, sites - 1, extent[2] - 1};
  const size_t wide[3] = {extent[0], extent[1], extent[2]};
  for (int site = 0; site < sites; site++) {
    map[site] = NULL;
    chosen[site] = 0;
    for (size_t c = 0; c < LENGTH(centres); c++) {
      int squared = 0;
      for (int axis = 0; axis < 3; axis++) {
        const int step = coordinate(site, axis) - coordinate(centres[c], axis);
        squared += step * step;
      }
      if (squared == 0) map[site] = map;
      if (squared <= (neighbours ? 2 : 0)) chosen[site] = 1;
    }
  }
  CHECK_TO(SOA, copyToTargetPointerMap3D, extent, FIELDS, neighbours, map);
  CHECK_TO(SOA, copyToTargetPointerMap3D, (size_t[3]){wide[0], wide[1], wide[2]}, FIELDS, neighbours, map);
  CHECK_FROM(SOA, copyFromTargetPointerMap3D, wide, FIELDS, neighbours, map);
  CHECK_FROM(SOA, copyFromTargetPointerMap3D, (int[3]){extent[0], extent[1], extent[2]}, FIELDS, neighbours, map);
}

static void choose_layers(int low, int high) {
  for (int site = 0; site < sites; site++) {
    chosen[site] = 0;
    for (int axis = 0; axis < 3; axis++) {
      const int at = coordinate(site, axis), end = extent[axis];
      if ((at >= low && at < high) || (at >= end - high && at < end - low)) chosen[site] = 1;
    }
  }
}

static void check_halo_and_edge(int halo) {
  if (halo % 2)
    targetInit3D(extent, FIELDS, halo);
  else
    targetInit((int[3]){extent[0], extent[1], extent[2]}, FIELDS, halo);
  choose_layers(0, halo);
  CHECK_TO(SOA, copyToTarget3DHalo, extent, FIELDS);
  choose_layers(halo, 2 * halo);
  CHECK_FROM(SOA, copyFromTarget3DEdge, extent, FIELDS);
  targetFinalize();
}

static void begin_lattice(int x, int y, int z) {
  extent[0] = x, extent[1] = y, extent[2] = z, sites = x * y * z;
  targetFree(t_numbered);
  targetFree(t_got);
  t_numbered = on_target(numbered, FIELDS * sites * sizeof(double));
  targetMalloc((void **)&t_got, FIELDS * sites * sizeof(double));
  targetInit3D(sites, FIELDS);
}

int main(void) {
  const int shapes[][3] = {{1, 1, 1}, {3, 1, 4}, {5, 6, 5}, {9, 10, 11}, {10, 9, 3}};
  for (int i = 0; i < FIELDS * MOST_SITES; i++) numbered[i] = i;
  for (size_t s = 0; s < LENGTH(shapes); s++) {
    begin_lattice(shapes[s][0], shapes[s][1], shapes[s][2]);
    check_masks_and_lists(1);
    check_masks_and_lists(3);
    check_pointer_map(0);
    check_pointer_map(1);
    for (int halo = 0; halo <= 2; halo++) check_halo_and_edge(halo);
  }
  begin_lattice(32, 33, 34); /* large enough for threads */
  check_masks_and_lists(5);
  targetFinalize3D();
  return pass();
}

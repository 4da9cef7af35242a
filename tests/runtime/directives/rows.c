/* Sections with rows behind pointers, on any target. */
#include "parts/lowered.h"

enum { ROWS = 10000, COLUMNS = 6 };
static int values[ROWS * COLUMNS], *table[ROWS];

/* `step` is coprime to ROWS, so it scatters the rows. */
static void two_levels(int step, int first, int length) {
  for (int i = 0; i < ROWS; i++) table[i] = values + i * step % ROWS * COLUMNS;
  for (int i = 0; i < ROWS * COLUMNS; i++) table[i / COLUMNS][i % COLUMNS] = i;
  table[5] = NULL;
  tdp_enter_data(CONSTRUCT(0, BOX(TDP_IN, table, 1, ROWS - 1, first, length, 1)));
  tdp_construct *region = begin(CONSTRUCT(0, BOX(TDP_PRESENT, table, 2, 100, first, length, 1)));
  void *device = region->items[0].device;
  tdp_end(region);
  CHECK(follow(device, 5) == NULL);
  for (int i = 1; i < ROWS; i += 99) {
    CHECK(peek(follow(device, i), 2) == i * COLUMNS + 2);
    poke(follow(device, i), 2, -i);
  }
  tdp_update(CONSTRUCT(0, BOX(TDP_OUT, table, 1, 1, 2, 1, 1), SECTION(TDP_OUT, table, 1, 9)));
  CHECK(table[1] == values + step * COLUMNS && table[1][2] == -1);
  tdp_exit_data(CONSTRUCT(0, BOX(TDP_OUT, table, 1, ROWS - 1, first, length, 1)));
  for (int i = 6; i < ROWS; i++)
    for (int j = 0; j < COLUMNS; j++) CHECK(table[i][j] == (i % 99 == 1 && j == 2 ? -i : i * COLUMNS + j));
  CHECK(!has_separate_memory() || !(acc_is_present(table + 1, 1) || acc_is_present(table[7] + 2, 1)));
}

static void three_levels(int action) {
  int leaves[3][2] = {{1, 2}, {3, 4}, {5, 6}};
  int *left[] = {leaves[2], leaves[0]}, *right[] = {leaves[1], leaves[0]}, **cube[] = {right, left, right};
  tdp_construct *region = begin(CONSTRUCT(
      0, ITEM(action, cube, .rank = 3,
              .dimensions = {{0, 3, sizeof *cube, 0}, {0, 2, sizeof *left, 1}, {1, 1, 4, 1}})));
  for (int i = 0; i < 3; i++)
    for (int j = 0; j < 2; j++)
      CHECK(peek(follow(follow(region->items[0].device, i), j), 1) == (action & TDP_ZERO ? 0 : cube[i][j][1]));
  poke(follow(follow(region->items[0].device, 2), 0), 1, 9);
  tdp_end(region);
  CHECK(cube[2] == right && right[0] == leaves[1] && leaves[1][0] == 3 && leaves[1][1] == (action & TDP_OUT ? 9 : 4));
}

int main(void) {
  two_levels(1, 0, COLUMNS);
  two_levels(1, 1, 3);
  two_levels(37, 0, COLUMNS);
  two_levels(37, 2, 2);
  three_levels(COPY);
  three_levels(TDP_OUT | TDP_ZERO);
  three_levels(TDP_OWN_COPY);
  return pass();
}

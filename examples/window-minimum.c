/* The least height in each window of a landscape, found in two ways, in the PGI Accelerator dialect. Both are right,
 * but only one is parallel, and -Minfo says why.
 *
 *   targetdp-cc -Minfo --run examples/window-minimum.c
 */
#include <float.h>
#include <stdio.h>

enum { ROWS = 60, COLUMNS = 75, WINDOW = 4 };
enum { WINDOW_ROWS = ROWS - WINDOW + 1, WINDOW_COLUMNS = COLUMNS - WINDOW + 1 };

static float height[ROWS][COLUMNS];
static float gathered[WINDOW_ROWS][WINDOW_COLUMNS], scattered[WINDOW_ROWS][WINDOW_COLUMNS];

/* Each window looks at its own points. No two iterations write the same element. */
static void gather(void) {
  /* A PGI section is [first:last]. */
#pragma acc region copyin(height[0:ROWS - 1][0:COLUMNS - 1]) copyout(gathered)
  {
    for (int i = 0; i < WINDOW_ROWS; i++)
      for (int j = 0; j < WINDOW_COLUMNS; j++) {
        float least = FLT_MAX;
        for (int down = 0; down < WINDOW; down++)
          for (int across = 0; across < WINDOW; across++)
            if (height[i + down][j + across] < least) least = height[i + down][j + across];
        gathered[i][j] = least;
      }
  }
}

/* Each point lowers the windows that hold it. Neighbours share windows, so the loops over points run in order. */
static void scatter(void) {
#pragma acc region
  {
    for (int i = 0; i < WINDOW_ROWS; i++)
      for (int j = 0; j < WINDOW_COLUMNS; j++) scattered[i][j] = FLT_MAX;
    for (int i = 0; i < ROWS; i++)
      for (int j = 0; j < COLUMNS; j++)
        for (int up = 0; up < WINDOW; up++)
          for (int back = 0; back < WINDOW; back++) {
            const int is_window = i >= up && i - up < WINDOW_ROWS && j >= back && j - back < WINDOW_COLUMNS;
            if (is_window && height[i][j] < scattered[i - up][j - back]) scattered[i - up][j - back] = height[i][j];
          }
  }
}

/* The landscape is a bowl. This is its part along one axis, at the point of first..last that is nearest the middle. */
static int lowest(int first, int last, int middle) {
  const int distance = middle < first ? first - middle : middle > last ? middle - last : 0;
  return distance * distance;
}

int main(void) {
  for (int i = 0; i < ROWS; i++)
    for (int j = 0; j < COLUMNS; j++) height[i][j] = lowest(i, i, ROWS / 2) + lowest(j, j, COLUMNS / 2);

  gather();
  scatter();

  for (int i = 0; i < WINDOW_ROWS; i++)
    for (int j = 0; j < WINDOW_COLUMNS; j++) {
      const int expected = lowest(i, i + WINDOW - 1, ROWS / 2) + lowest(j, j + WINDOW - 1, COLUMNS / 2);
      if (gathered[i][j] != expected || scattered[i][j] != expected) {
        printf("window %d, %d gives %g and %g, not %d\n", i, j, gathered[i][j], scattered[i][j], expected);
        return 1;
      }
    }
  printf("gathered and scattered %d windows: ok\n", WINDOW_ROWS * WINDOW_COLUMNS);
  return 0;
}

/* The test for overlap, and the extents that the present table gives it. */
#include "parts/lowered.h"

static int are_disjoint(int writes_first, void *first, void *second) {
  tdp_touch_all(writes_first, first);
  tdp_touch_all(0, second);
  return tdp_are_disjoint();
}

int main(void) {
  static int a[100], b[100], *table[40];
  tdp_touch(1, a, a + 10);
  tdp_touch(0, a + 10, a + 30);
  tdp_touch(0, a + 20, a + 40);
  tdp_touch(1, a + 25, a + 25);
  CHECK(tdp_are_disjoint());
  tdp_touch(0, a, a + 90);
  tdp_touch(0, a + 1, a + 2);
  tdp_touch(1, a + 89, a + 91);
  CHECK(!tdp_are_disjoint() && tdp_are_disjoint());

  int *inside = a + 20;
  tdp_construct *region =
      begin(CONSTRUCT(TDP_COMPUTE, SECTION(COPY, a, 10, 50), SECTION(COPY, inside, 0, 70), WHOLE(COPY, b)));
  void *on_a = region->items[0].device, *on_inside = region->items[1].device, *on_b = region->items[2].device;
  CHECK(are_disjoint(1, on_a, on_b) && !are_disjoint(1, on_a, on_inside) && are_disjoint(0, on_a, on_inside));
  CHECK(!are_disjoint(1, on_b, table) && are_disjoint(0, on_b, table));
  tdp_end(region);
  CHECK(!are_disjoint(1, a + 10, b));

  for (int i = 0; i < 40; i++) table[i] = a + 2 * (i * 7 % 40);
  region = begin(CONSTRUCT(TDP_COMPUTE, WHOLE(COPY, a), BOX(COPY, table, 0, 40, 0, 2, 1)));
  int **rows = region->items[1].device;
  for (long length = 2; length <= 3; length++) {
    tdp_touch_rows(1, rows, rows + 40, 0, length * sizeof(int));
    CHECK(tdp_are_disjoint() == (length == 2));
  }
  tdp_end(region);
  return pass();
}

/* The array is cut into rows as long as the largest stride. Between the rows at which a box starts or ends, all
 * rows are alike, and one of them is counted in the same way with one dimension less. */
#include "boxes.h"

#include <stdlib.h>

#include "text.h"

#define ENDLESS 1e30L

/* A box whose strides do not divide the row is repeated for each row that it spans, up to this many. */
enum { MOST_SPANNED_ROWS = 64 };

/* In boxes looked at. It keeps a count to some milliseconds. */
enum { MOST_WORK = 1000000 };

/* A box within one row, and the rows that have it. */
typedef struct {
  tdp_real first, end;
  tdp_box box;
} band;

typedef struct {
  band *at;
  size_t count, capacity;
} band_list;

typedef struct {
  long work_left;
  bool is_exact;
} counting;

tdp_real tdp_whole_part(tdp_real number) {
  if (!(number > -9e18L && number < 9e18L)) return number;
  number += 1e-12L + (number > 0 && number < 1e12L ? number * 1e-17L : 0);
  const tdp_real whole = (tdp_real)(long long)number;
  return whole > number ? whole - 1 : whole;
}

static tdp_real least(tdp_real a, tdp_real b) {
  return a < b ? a : b;
}

static bool divides(tdp_real part, tdp_real whole) {
  return tdp_whole_part(whole / part) * part == whole;
}

bool tdp_add_dimension(tdp_box *box, tdp_real stride, tdp_real count) {
  if (stride == 0 || count <= 1) return true;
  if (box->rank == TDP_MOST_BOX_DIMENSIONS) return false;
  if (stride < 0) box->offset += stride * (count - 1), stride = -stride;
  int place = box->rank++;
  for (; place > 0 && box->dimensions[place - 1].stride > stride; place--)
    box->dimensions[place] = box->dimensions[place - 1];
  box->dimensions[place] = (tdp_repeat){stride, count};
  return true;
}

void tdp_simplify_box(tdp_box *box) {
  const tdp_real slack = 1 + 1e-15L;
  int kept = 0;
  for (int i = 0; i < box->rank; i++) {
    const tdp_repeat next = box->dimensions[i];
    tdp_repeat *last = kept ? &box->dimensions[kept - 1] : NULL;
    if (!last && next.stride <= box->run * slack)
      box->run += next.stride * (next.count - 1);
    else if (last && next.stride <= last->stride * last->count * slack && divides(last->stride, next.stride))
      last->count += next.stride / last->stride * (next.count - 1);
    else
      box->dimensions[kept++] = next;
  }
  box->rank = kept;
}

/* From its first byte to its last. */
static tdp_real reach_of(const tdp_box *box) {
  tdp_real reach = box->run;
  for (int i = 0; i < box->rank; i++) reach += box->dimensions[i].stride * (box->dimensions[i].count - 1);
  return reach;
}

static tdp_real bytes_in(const tdp_box *box) {
  tdp_real bytes = box->run;
  for (int i = 0; i < box->rank; i++) bytes *= box->dimensions[i].count;
  return least(bytes, reach_of(box));
}

bool tdp_are_fields(const tdp_box *box, tdp_repeat steps) {
  return steps.stride >= reach_of(box) || (box->rank > 0 && steps.stride * steps.count <= box->dimensions[0].stride);
}

/* `rows` copies of a box, a row apart. The part that runs over the end of a row is in the next one. */
static bool add_bands(band_list *bands, tdp_box box, tdp_real rows, tdp_real length) {
  tdp_real row = tdp_whole_part(box.offset / length);
  box.offset -= row * length;
  const tdp_real reach = reach_of(&box);
  if (reach > MOST_SPANNED_ROWS * length) return false;
  for (; rows > 0 && box.offset + reach > 0; box.offset -= length, row++) {
    if (bands->count == bands->capacity) {
      bands->capacity = 2 * bands->capacity + 16;
      bands->at = tdp_profile_memory(bands->at, bands->capacity * sizeof *bands->at);
    }
    bands->at[bands->count++] = (band){row, row + rows, box};
  }
  return true;
}

static bool cut_into_rows(band_list *bands, tdp_box box, tdp_real length) {
  tdp_real *count = box.rank ? &box.dimensions[box.rank - 1].count : &box.run;
  const tdp_real stride = box.rank ? box.dimensions[box.rank - 1].stride : 1;
  if (stride == length && box.rank) {
    box.rank--;
    return add_bands(bands, box, *count, length);
  }
  if (box.rank && !divides(stride, length)) return add_bands(bands, box, 1, length);
  const tdp_real in_row = length / stride, rows = tdp_whole_part(*count / in_row), rest = *count - rows * in_row;
  *count = in_row;
  if (!add_bands(bands, box, rows, length)) return false;
  *count = rest;
  box.offset += rows * length;
  return rest <= 0 || add_bands(bands, box, 1, length);
}

static int compare_reals(const void *a, const void *b) {
  return (*(const tdp_real *)a > *(const tdp_real *)b) - (*(const tdp_real *)a < *(const tdp_real *)b);
}

static tdp_real union_of_runs(tdp_box *boxes, size_t count, tdp_real window) {
  tdp_real bytes = 0, covered = 0;
  /* A box starts with its offset. */
  qsort(boxes, count, sizeof *boxes, compare_reals);
  for (const tdp_box *box = boxes; box < boxes + count; box++) {
    const tdp_real first = box->offset > covered ? box->offset : covered, end = least(box->offset + box->run, window);
    if (end > first) bytes += end - first, covered = end;
  }
  return bytes;
}

static tdp_real union_within(tdp_box *boxes, size_t count, tdp_real window, counting *state);

static tdp_real union_of_bands(const band_list *bands, tdp_real length, tdp_real window, counting *state) {
  const tdp_real whole_rows = window < ENDLESS ? tdp_whole_part(window / length) : ENDLESS;
  size_t edge_count = 3;
  tdp_real bytes = 0, *edges = tdp_profile_memory(NULL, (2 * bands->count + edge_count) * sizeof *edges);
  tdp_box *row = tdp_profile_memory(NULL, bands->count * sizeof *row);
  edges[0] = 0, edges[1] = whole_rows, edges[2] = whole_rows + 1;
  for (size_t i = 0; i < bands->count; i++) {
    edges[edge_count++] = bands->at[i].first;
    edges[edge_count++] = bands->at[i].end;
  }
  qsort(edges, edge_count, sizeof *edges, compare_reals);
  for (size_t edge = 0; edge + 1 < edge_count; edge++) {
    const tdp_real first = edges[edge], end = edges[edge + 1];
    if (first < 0 || first == end || end > whole_rows + 1) continue;
    size_t count = 0;
    for (const band *it = bands->at; it < bands->at + bands->count; it++)
      if (it->first <= first && end <= it->end) row[count++] = it->box;
    state->work_left -= (long)bands->count;
    const tdp_real visible = first < whole_rows ? length : window - whole_rows * length;
    bytes += (end - first) * union_within(row, count, visible, state);
  }
  free(edges);
  free(row);
  return bytes;
}

/* Only the bytes from zero up to `window` count. */
static tdp_real union_within(tdp_box *boxes, size_t count, tdp_real window, counting *state) {
  tdp_real length = 0, apart = 0;
  for (const tdp_box *box = boxes; box < boxes + count; box++)
    if (box->rank && box->dimensions[box->rank - 1].stride > length) length = box->dimensions[box->rank - 1].stride;
  if (length == 0) return union_of_runs(boxes, count, window);
  band_list bands = {0};
  for (size_t i = 0; i < count; i++) {
    if (state->work_left >= 0 && cut_into_rows(&bands, boxes[i], length)) continue;
    apart += bytes_in(&boxes[i]);
    state->is_exact = false;
  }
  const tdp_real bytes = union_of_bands(&bands, length, window, state);
  free(bands.at);
  return least(bytes + apart, window);
}

tdp_real tdp_union_of(tdp_box *boxes, size_t count, bool *is_exact) {
  counting state = {MOST_WORK, true};
  tdp_real start = ENDLESS;
  for (size_t i = 0; i < count; i++) start = least(start, boxes[i].offset);
  for (size_t i = 0; i < count; i++) boxes[i].offset -= start;
  const tdp_real bytes = union_within(boxes, count, ENDLESS, &state);
  *is_exact &= state.is_exact;
  return bytes;
}

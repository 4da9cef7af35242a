#include "model.h"

#include <stdlib.h>

#include "boxes.h"
#include "text.h"

typedef struct {
  const char *next;
  tdp_real *values;
  size_t value_count;
} reader;

static tdp_real read_number(reader *model) {
  tdp_real number = 0;
  while (*model->next >= '0' && *model->next <= '9') number = number * 10 + (*model->next++ - '0');
  return number;
}

static bool accept(reader *model, char letter) {
  return *model->next == letter && model->next++;
}

static tdp_real read_sum(reader *model) {
  tdp_real sum = 0;
  while (*model->next == '+' || *model->next == '-') {
    tdp_real term = *model->next++ == '+' ? 1 : -1;
    term *= read_number(model);
    while (accept(model, '$')) {
      const size_t position = (size_t)read_number(model);
      term *= position < model->value_count ? model->values[position] : 0;
    }
    sum += term;
  }
  accept(model, ',');
  return sum;
}

static tdp_real read_derived(reader *model, char operation) {
  const tdp_real a = read_sum(model), b = read_sum(model);
  if (operation == '<') return a < b ? a : b;
  if (operation == '>') return a > b ? a : b;
  const tdp_real ratio = b == 0 ? 0 : a / b;
  if (operation == '/') return ratio;
  return ratio < 0 ? -tdp_whole_part(-ratio) : tdp_whole_part(ratio);
}

/* False if the access never happens. */
static bool read_box(reader *model, tdp_box *box, bool *is_exact) {
  tdp_box loose = {0};
  bool happens = true;
  *box = (tdp_box){.run = read_sum(model)};
  box->offset = read_sum(model);
  while (*model->next && *model->next != ';') {
    tdp_box *owner = accept(model, '?') ? &loose : box;
    const tdp_real stride = read_sum(model), count = read_sum(model);
    happens &= count > 0;
    *is_exact &= tdp_add_dimension(owner, stride, count);
  }
  tdp_simplify_box(box);
  for (int i = 0; i < loose.rank; i++)
    if (tdp_are_fields(box, loose.dimensions[i])) {
      tdp_add_dimension(box, loose.dimensions[i].stride, loose.dimensions[i].count);
      tdp_simplify_box(box);
    }
  return happens && box->run > 0;
}

static tdp_certainty read_certainty(reader *model) {
  const char letter = *model->next ? *model->next++ : '\0';
  return letter == '=' ? TDP_IS_EXACT : letter == '~' ? TDP_IS_APPROXIMATE : TDP_IS_INCOMPLETE;
}

static double rounded(tdp_real count) {
  return count > 0 && count < 1e30L ? (double)tdp_whole_part(count + 0.5L) : 0;
}

tdp_cost tdp_evaluate_model(const char *text, const long *values) {
  size_t statements = 0, box_count = 0;
  for (const char *it = text; *it; it++) statements += *it == ';';
  reader model = {.next = text};
  const size_t given = 1 + (size_t)read_number(&model);
  tdp_cost cost = {.of_bytes = read_certainty(&model)};
  cost.of_flops = read_certainty(&model);
  model.values = tdp_profile_memory(NULL, (given + statements) * sizeof(tdp_real));
  for (; model.value_count < given; model.value_count++) model.values[model.value_count] = values[model.value_count];

  tdp_box *boxes = tdp_profile_memory(NULL, statements * sizeof *boxes);
  tdp_real bytes = 0, group = -1;
  bool is_exact = true;
  while (values[0] > 0 && accept(&model, ';') && *model.next) {
    const char kind = *model.next++;
    if (kind == 'f') {
      cost.flops = rounded(read_sum(&model));
    } else if (kind == 'r' || kind == 'w') {
      const tdp_real next_group = 2 * read_number(&model) + (kind == 'w');
      accept(&model, ',');
      if (next_group != group) bytes += tdp_union_of(boxes, box_count, &is_exact), box_count = 0;
      group = next_group;
      box_count += read_box(&model, &boxes[box_count], &is_exact);
    } else {
      const tdp_real value = read_derived(&model, kind);
      model.values[model.value_count++] = value;
    }
  }
  cost.bytes = rounded(bytes + tdp_union_of(boxes, box_count, &is_exact));
  if (!is_exact && cost.of_bytes == TDP_IS_EXACT) cost.of_bytes = TDP_IS_APPROXIMATE;
  free(boxes);
  free(model.values);
  return cost;
}

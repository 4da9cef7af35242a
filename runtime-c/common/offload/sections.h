/* The host memory that an item names, as pieces: the section itself, and then each row behind its pointers. */
#ifndef TDP_OFFLOAD_SECTIONS_H
#define TDP_OFFLOAD_SECTIONS_H

#include "table.h"

typedef struct {
  tdp_item *item;
  int action;                         /* the item's, but a table of pointers has none that copies */
  int first_dimension, end_dimension; /* those of the item that select within this piece */
  uintptr_t base, pointer;            /* as in an item */
  uintptr_t start;                    /* the hull of the elements, which is empty if it is only looked up */
  size_t bytes;
  tdp_mapping *mapping; /* valid for one visit to the table */
  uintptr_t held;       /* if it has counted a reference, an address in that mapping */
  bool is_attached;
} tdp_piece;

typedef struct {
  tdp_piece *at;
  size_t count, capacity;
} tdp_pieces;

static inline bool tdp_is_row(const tdp_piece *piece) {
  return piece->first_dimension > 0;
}

static inline bool tdp_is_table(const tdp_piece *piece) {
  return piece->bytes && piece->end_dimension < piece->item->rank;
}

/* An item's piece that lies behind none of its pointers. */
tdp_piece tdp_first_piece(const tdp_call *call, tdp_item *item);

/* Appends all of an item's pieces, level by level. Null pointers give none. */
void tdp_add_pieces(const tdp_call *call, tdp_pieces *pieces, tdp_item *item);

/* Visits a piece's elements, as sets of `rows` runs that are `pitch` bytes apart. */
typedef void tdp_run_visitor(void *context, uintptr_t start, size_t bytes, size_t rows, size_t pitch);
void tdp_each_run(const tdp_piece *piece, tdp_run_visitor *visit, void *context);

/* The mapping that holds all of a piece, or null if no part is present. An implicit piece makes do with a part. */
tdp_mapping *tdp_find_piece(const tdp_call *call, tdp_table *table, const tdp_piece *piece);

/* Stops the program unless an absent piece is target memory itself. */
void tdp_require_target_memory(const tdp_call *call, const tdp_piece *piece);

#endif

/* A batch of copies between devices. Each device makes its share in a queue of its own, beside its kernels. */
#ifndef TDP_DEVICES_MOVES_H
#define TDP_DEVICES_MOVES_H

#include "current.h"

typedef struct {
  tdp_move *at;
  size_t count, capacity;
} tdp_moves;

/* One that moves nothing is left out. */
void tdp_add_move(const tdp_call *call, tdp_moves *moves, tdp_move move);

/* They come after all earlier work on the devices that they touch. */
void tdp_begin_moves(const tdp_call *call, const tdp_moves *moves);

/* Later work on those devices comes after them. If the host takes part, it waits too. This empties the batch. */
void tdp_end_moves(const tdp_call *call, tdp_moves *moves);

void tdp_make_moves(const tdp_call *call, tdp_moves *moves);

/* As tdp_device_hand_over, for a job that touches this much. One too small to be worth another thread runs at once. */
void tdp_start_job(const tdp_call *call, tdp_device_job *job, void *data, size_t bytes, size_t touched_bytes);

#endif

#include "moves.h"

#include <stdlib.h>

/* One thread moves this much in about the time that it takes to wake another. */
enum { LEAST_HANDED_BYTES = 128 << 10 };

void tdp_start_job(const tdp_call *call, tdp_device_job *job, void *data, size_t bytes, size_t touched_bytes) {
  if (touched_bytes < LEAST_HANDED_BYTES)
    job(data);
  else
    tdp_device_hand_over(call, job, data, bytes);
}

void tdp_add_move(const tdp_call *call, tdp_moves *moves, tdp_move move) {
  if (move.bytes == 0 || move.rows == 0) return;
  if (moves->count == moves->capacity) {
    moves->capacity = moves->capacity ? 2 * moves->capacity : 16;
    moves->at = tdp_resize(call, moves->at, moves->capacity * sizeof *moves->at);
  }
  moves->at[moves->count++] = move;
}

/* The receiver makes a move, so that on the CPU its own threads are the first to touch its pages. */
static int mover_of(const tdp_move *move) {
  return move->to_device == TDP_HOST ? move->from_device : move->to_device;
}

static tdp_device_set movers(const tdp_moves *moves) {
  tdp_device_set set = 0;
  for (size_t i = 0; i < moves->count; i++) set |= tdp_only(mover_of(&moves->at[i]));
  return set;
}

typedef struct {
  tdp_device_set touched;
  size_t bytes;
  bool has_host;
} share;

static share share_of(const tdp_moves *moves, int device) {
  share found = {tdp_only(device), 0, false};
  for (const tdp_move *move = moves->at; move < moves->at + moves->count; move++) {
    if (mover_of(move) != device) continue;
    if (move->from_device != TDP_HOST) found.touched |= tdp_only(move->from_device);
    found.has_host |= move->from_device == TDP_HOST || move->to_device == TDP_HOST;
    found.bytes += move->bytes * move->rows;
  }
  return found;
}

/* The device must be current, the first time. */
static tdp_queue *queue_for_moves(const tdp_call *call, int device) {
  static tdp_queue *queues[TDP_MOST_DEVICES];
  tdp_queue *known = __atomic_load_n(&queues[device], __ATOMIC_ACQUIRE);
  if (known) return known;
  tdp_queue *opened = tdp_device_open_queue(call, true);
  if (__atomic_compare_exchange_n(&queues[device], &known, opened, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
    return opened;
  tdp_device_close_queue(call, opened);
  return known;
}

typedef struct {
  const tdp_call *call;
  const tdp_moves *moves;
  int device;
} move_job;

static void start_share(void *data) {
  const move_job *job = data;
  for (const tdp_move *move = job->moves->at; move < job->moves->at + job->moves->count; move++)
    if (mover_of(move) == job->device) tdp_device_start_move(job->call, move);
}

void tdp_begin_moves(const tdp_call *call, const tdp_moves *moves) {
  const tdp_position before = tdp_current_position(call);
  TDP_EACH_DEVICE(mover, movers(moves)) {
    const share own = share_of(moves, mover.number);
    tdp_enter_device(call, mover.number);
    tdp_queue *queue = queue_for_moves(call, mover.number);
    tdp_go_to(call, (tdp_position){mover.number, queue});
    TDP_EACH_DEVICE(other, own.touched) tdp_device_follow(call, queue, other.number, NULL);
    tdp_start_job(call, start_share, &(move_job){call, moves, mover.number}, sizeof(move_job), own.bytes);
  }
  tdp_device_join();
  tdp_go_to(call, before);
}

void tdp_end_moves(const tdp_call *call, tdp_moves *moves) {
  if (moves->count == 0) return;
  const int before = tdp_device_current(call);
  TDP_EACH_DEVICE(mover, movers(moves)) {
    const share own = share_of(moves, mover.number);
    tdp_queue *queue = queue_for_moves(call, mover.number);
    TDP_EACH_DEVICE(other, own.touched) {
      tdp_enter_device(call, other.number);
      tdp_device_follow(call, NULL, mover.number, queue);
      if (own.has_host && other.number == mover.number) tdp_device_is_queue_done(call, queue, true);
    }
  }
  tdp_enter_device(call, before);
  free(moves->at);
  *moves = (tdp_moves){0};
}

void tdp_make_moves(const tdp_call *call, tdp_moves *moves) {
  tdp_begin_moves(call, moves);
  tdp_end_moves(call, moves);
}

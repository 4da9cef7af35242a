/* What a target provides for several devices and for streams, beyond ../device.h. Devices are numbered from 0. */
#ifndef TDP_DEVICES_TARGET_H
#define TDP_DEVICES_TARGET_H

#include "common/device.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A set of devices fits in a word. TDP_HOST stands in place of a device's number. */
enum { TDP_MOST_DEVICES = 64, TDP_HOST = -1 };

/* It never fails for lack of a driver: there are then none. */
int tdp_device_count(void);

/* The device that this thread's other calls use. Both fail if there is none. */
int tdp_device_current(const tdp_call *call);
void tdp_device_select(const tdp_call *call, int device);

/* The first device that has the same copy of the target variables as this one. */
int tdp_device_sharing_variables(int device);

/* Work in a queue runs in order. Null is the default queue of the current device. Work there waits for that of the
 * device's other queues, and theirs for it, unless they are `independent`. */
typedef struct tdp_queue tdp_queue;
tdp_queue *tdp_device_open_queue(const tdp_call *call, bool is_independent);
void tdp_device_close_queue(const tdp_call *call, tdp_queue *queue);

/* For this thread's launches and started copies, while the queue's device is current. */
void tdp_device_use_queue(tdp_queue *queue);

/* The rest are for a queue of the current device. Whether its work has ended, after waiting if `waits` is set. */
bool tdp_device_is_queue_done(const tdp_call *call, tdp_queue *queue, bool waits);

/* Makes its later work wait for what is now in a queue of any device. */
void tdp_device_follow(const tdp_call *call, tdp_queue *later, int earlier_device, tdp_queue *earlier);

/* `rows` runs of `bytes` each. The two sides do not overlap, and either may be TDP_HOST. */
typedef struct {
  int to_device, from_device;
  char *to;
  const char *from;
  size_t bytes, rows, to_pitch, from_pitch;
} tdp_move;

/* In the queue that is in use. It tells the profiler itself. */
void tdp_device_start_move(const tdp_call *call, const tdp_move *move);

/* Reduces each block of the values to one total in target memory, in an order that depends on its length alone. */
enum { TDP_FOLDED_BLOCK = 8192 };
void tdp_device_start_folding(const tdp_call *call, tdp_reduction reduction, tdp_element element, const void *values,
                              size_t count, tdp_total *totals);

/* Has the current device call `job` with a copy of `data`, beside other devices' jobs. A target whose launches do not
 * wait calls it at once. The second function returns when all this thread's jobs have returned. */
typedef void tdp_device_job(void *data);
void tdp_device_hand_over(const tdp_call *call, tdp_device_job *job, void *data, size_t bytes);
void tdp_device_join(void);

/* As tdp_launch_from, on any target. */
void tdp_device_expect_launch(const tdp_call *call, size_t extent);

/* For targets to use: the value of TARGETDP_DEVICES, or 0. */
int tdp_devices_asked_for(void);

/* And this process's place among the ranks of a parallel job on its node. Outside one, it is rank 0 of 1. */
typedef struct {
  int rank, ranks;
  const char *rank_variable; /* the one that told */
} tdp_node_share;

tdp_node_share tdp_share_of_node(void);

#ifdef __cplusplus
}
#endif

#endif

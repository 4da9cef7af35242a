/* Each thread's current device and queue. */
#ifndef TDP_DEVICES_CURRENT_H
#define TDP_DEVICES_CURRENT_H

#include <stdint.h>

#include "target.h"

typedef uint64_t tdp_device_set;

static inline tdp_device_set tdp_only(int device) {
  return (tdp_device_set)1 << device;
}

/* Takes the lowest device out of a set, if there is one. */
static inline bool tdp_take_device(tdp_device_set *set, int *device) {
  if (!*set) return false;
  *device = __builtin_ctzll(*set);
  *set &= *set - 1;
  return true;
}

#define TDP_EACH_DEVICE(device, set) \
  for (struct { tdp_device_set left; int number; } device = {set, 0}; tdp_take_device(&device.left, &device.number);)

typedef struct {
  int device;
  tdp_queue *queue;
} tdp_position;

tdp_position tdp_current_position(const tdp_call *call);

/* A device that is new to the program gets the constants that the others have. */
void tdp_go_to(const tdp_call *call, tdp_position position);

/* Likewise, but the thread's choice of queue stays. It holds while that queue's device is current. */
void tdp_enter_device(const tdp_call *call, int device);

/* If this thread has chosen the queue, it goes back to the default. */
void tdp_leave_queue_for_good(const tdp_queue *queue);

/* Fails if the machine has no such device. */
void tdp_require_device(const tdp_call *call, int device);

/* Waits for the current device, and for each other one that this thread has entered since it last did so. */
void tdp_wait_for_own_devices(const tdp_call *call);

/* The device whose own memory this is, or TDP_HOST. */
int tdp_owner_of(const void *address);

/* Until the end of the block, the current device is that which owns the address. Its calls then wait for the right
 * launches. */
typedef struct {
  const tdp_call *call;
  int device;
} tdp_visit;

tdp_visit tdp_visit_owner(const tdp_call *call, const void *address);
void tdp_end_visit(const tdp_visit *visit);
#define TDP_ON_OWNER(call, address) \
  const tdp_visit tdp_way_back __attribute__((cleanup(tdp_end_visit), unused)) = tdp_visit_owner(call, address)

#endif

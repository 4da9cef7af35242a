/* The directives: each finds its device, and hands its items to the code for that kind of memory. */
#include <stdlib.h>
#include <string.h>

#include "common/checking.h"
#include "data.h"
#include "devices.h"

static __thread const tdp_construct *running;

/* The devices on which a construct has ever left kernels running, one to a bit. */
static uint64_t busy_devices;

static tdp_call call_of(const tdp_construct *construct) {
  return (tdp_call){construct->directive, construct->file, construct->line};
}

const tdp_construct *tdp_running_construct(void) {
  return running;
}

tdp_call tdp_running_call(void) {
  return running ? call_of(running) : (tdp_call){"a compute construct", NULL, 0};
}

static tdp_job job_of(const tdp_construct *construct, bool is_structured) {
  tdp_job job = {.call = call_of(construct), .flags = construct->flags, .is_structured = is_structured};
  job.timing = tdp_timing_of(&job.call, construct);
  return job;
}

static tdp_pieces pieces_of(const tdp_job *job, const tdp_construct *construct) {
  tdp_pieces pieces = {0};
  for (int i = 0; i < construct->count; i++)
    if (!(construct->items[i].action & TDP_OWN_COPY)) tdp_add_pieces(&job->call, &pieces, &construct->items[i]);
  return pieces;
}

typedef void separate_action(const tdp_job *job, tdp_pieces *pieces);
typedef void shared_action(const tdp_job *job, tdp_item *items, int count);

static void act_once(const tdp_job *job, const tdp_construct *construct, separate_action *separate,
                     shared_action *shared) {
  if (tdp_device_shares_memory) {
    shared(job, construct->items, construct->count);
  } else {
    tdp_pieces pieces = pieces_of(job, construct);
    separate(job, &pieces);
    free(pieces.at);
  }
}

static tdp_construct *declarations;
static size_t declaration_count;
static pthread_mutex_t declaration_lock = PTHREAD_MUTEX_INITIALIZER;

static tdp_item *copy_of_items(const tdp_construct *construct) {
  const tdp_call call = call_of(construct);
  const size_t bytes = (size_t)construct->count * sizeof(tdp_item);
  return memcpy(tdp_resize(&call, NULL, bytes), construct->items, bytes);
}

void tdp_declare(const tdp_construct *construct) {
  const tdp_call call = call_of(construct);
  if (construct->count == 0) return;
  tdp_construct copy = *construct;
  copy.items = copy_of_items(construct);
  /* A target variable is present from the start, but lacks what the host has stored since. */
  for (int i = 0; i < copy.count; i++) copy.items[i].action |= TDP_ALWAYS;
  pthread_mutex_lock(&declaration_lock);
  declarations = tdp_resize(&call, declarations, (declaration_count + 1) * sizeof copy);
  declarations[declaration_count] = copy;
  __atomic_store_n(&declaration_count, declaration_count + 1, __ATOMIC_RELEASE);
  pthread_mutex_unlock(&declaration_lock);
}

tdp_table *tdp_open_table(int device) {
  tdp_table *table = tdp_lock_table(device);
  for (; table->declarations < __atomic_load_n(&declaration_count, __ATOMIC_ACQUIRE); table->visit++) {
    pthread_mutex_lock(&declaration_lock);
    tdp_construct construct = declarations[table->declarations++];
    pthread_mutex_unlock(&declaration_lock);
    /* Mapping writes to the items, and other devices use them too. */
    construct.items = copy_of_items(&construct);
    act_once(&(tdp_job){.call = call_of(&construct), .table = table, .is_structured = true}, &construct, tdp_map,
             tdp_share);
    free(construct.items);
  }
  return table;
}

/* Until something is mapped, each item is the host's. If there is a device, it is now current. */
static void find_device(const tdp_job *job, tdp_construct *construct) {
  for (int i = 0; i < construct->count; i++) {
    construct->items[i].device = (void *)construct->items[i].base;
    construct->items[i].state = NULL;
  }
  construct->state = NULL;
  construct->device_in_use = !construct->is_wanted            ? TDP_HOST
                             : construct->flags & TDP_OPENMP ? tdp_openmp_device(&job->call, construct->device)
                                                             : tdp_openacc_device(&job->call, construct->device);
  construct->is_on_device = construct->device_in_use != TDP_HOST;
  if (construct->is_on_device) construct->outer_device = tdp_switch_device(&job->call, construct->device_in_use);
  tdp_count_run(job->timing);
}

static void leave_device(const tdp_job *job, const tdp_construct *construct) {
  if (construct->outer_device != construct->device_in_use) tdp_device_select(&job->call, construct->outer_device);
}

static bool has_stray_pointers(const tdp_pieces *pieces) {
  const tdp_piece *end = pieces->at + pieces->count;
  for (const tdp_piece *piece = pieces->at; piece < end; piece++) {
    if (tdp_is_row(piece) || !piece->mapping || tdp_holds(piece->mapping, piece->base, 1)) continue;
    for (const tdp_piece *other = pieces->at; other < end; other++)
      if (other->mapping == piece->mapping && other->base != piece->base) return true;
  }
  return false;
}

static bool uses_host_memory(const tdp_construct *construct) {
  return tdp_device_shares_memory || !construct->is_on_device;
}

/* Tells whether a kernel's pointers may stray, as tdp_device_begin_region means it. */
static bool map_region(tdp_job *job, tdp_construct *construct) {
  bool may_stray = false;
  job->table = tdp_open_table(construct->device_in_use);
  if (tdp_device_shares_memory) {
    tdp_share(job, construct->items, construct->count);
  } else {
    tdp_pieces *pieces = construct->state = tdp_resize(&job->call, NULL, sizeof *pieces);
    *pieces = pieces_of(job, construct);
    tdp_map(job, pieces);
    may_stray = has_stray_pointers(pieces);
  }
  tdp_unlock_table(job->table);
  return may_stray;
}

static void unmap_region(tdp_job *job, tdp_construct *construct) {
  job->table = tdp_lock_table(construct->device_in_use);
  if (tdp_device_shares_memory) {
    tdp_unshare(job, construct->items, construct->count);
  } else {
    tdp_pieces *pieces = construct->state;
    tdp_unmap(job, pieces);
    free(pieces->at);
    free(pieces);
  }
  tdp_unlock_table(job->table);
}

void tdp_begin(tdp_construct *construct) {
  tdp_job job = job_of(construct, true);
  find_device(&job, construct);
  const bool may_stray = construct->is_on_device && map_region(&job, construct);
  for (int i = 0; i < construct->count; i++)
    if (construct->items[i].action & TDP_OWN_COPY)
      tdp_make_own_copy(&job, &construct->items[i], uses_host_memory(construct));
  if (!construct->is_on_device) return;

  if (construct->flags & TDP_COMPUTE) {
    construct->outer = running;
    running = construct;
    tdp_device_begin_region(&job.call, may_stray);
    construct->started = tdp_start_clock(job.timing);
  } else {
    leave_device(&job, construct);
  }
}

static void finish_kernels(const tdp_job *job, const tdp_construct *construct) {
  if (job->timing || !(construct->flags & TDP_ASYNC))
    tdp_device_wait(&job->call);
  else
    __atomic_fetch_or(&busy_devices, (uint64_t)1 << construct->device_in_use, __ATOMIC_RELAXED);
  tdp_time_kernels(job->timing, construct->started);
  tdp_device_end_region();
  running = construct->outer;
}

void tdp_end(tdp_construct *construct) {
  tdp_job job = job_of(construct, true);
  if (construct->is_on_device) {
    if (construct->flags & TDP_COMPUTE)
      finish_kernels(&job, construct);
    else
      construct->outer_device = tdp_switch_device(&job.call, construct->device_in_use);
    if (construct->count > 0 || construct->state) unmap_region(&job, construct);
  }
  for (int i = 0; i < construct->count; i++)
    if (construct->items[i].action & TDP_OWN_COPY)
      tdp_drop_own_copy(&job, &construct->items[i], uses_host_memory(construct));
  if (construct->is_on_device) leave_device(&job, construct);
}

static void stand_alone(tdp_construct *construct, separate_action *separate, shared_action *shared) {
  tdp_job job = job_of(construct, false);
  find_device(&job, construct);
  if (!construct->is_on_device) return;
  if (shared || !tdp_device_shares_memory) {
    job.table = tdp_open_table(construct->device_in_use);
    act_once(&job, construct, separate, shared);
    tdp_unlock_table(job.table);
  }
  leave_device(&job, construct);
}

void tdp_enter_data(tdp_construct *construct) {
  stand_alone(construct, tdp_map, tdp_share);
}

void tdp_exit_data(tdp_construct *construct) {
  stand_alone(construct, tdp_unmap, tdp_unshare);
}

void tdp_update(tdp_construct *construct) {
  stand_alone(construct, tdp_refresh, NULL);
}

bool tdp_are_queues_empty(const tdp_call *call, bool waits) {
  bool are_empty = true;
  TDP_CHECK(waited());
  const uint64_t devices = __atomic_load_n(&busy_devices, __ATOMIC_RELAXED);
  for (int device = 0; device < TDP_MOST_DEVICES && devices >> device; device++) {
    if (!(devices >> device & 1)) continue;
    const int previous = tdp_switch_device(call, device);
    if (waits)
      tdp_device_wait(call);
    else
      are_empty &= tdp_device_is_idle(call);
    tdp_switch_device(call, previous);
  }
  return are_empty;
}

void tdp_wait_for_queues(const char *file, int line) {
  tdp_are_queues_empty(&(tdp_call){"wait", file, line}, true);
}

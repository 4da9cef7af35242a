#include "mirrors.h"

#include <stdlib.h>

#include "common/checking.h"

typedef enum { HOST_SIDE, TARGET_SIDE } side;

static tdp_node *trees[2];

uint64_t tdp_waits;

static tdp_node *node_of(tdp_mirror *mirror, side side) {
  return side == HOST_SIDE ? &mirror->host : &mirror->target;
}

static tdp_mirror *owner(tdp_node *node, side side) {
  return !node ? NULL : side == HOST_SIDE ? TDP_OWNER(node, tdp_mirror, host) : TDP_OWNER(node, tdp_mirror, target);
}

static tdp_mirror *first_ending_after(side side, uintptr_t address) {
  tdp_node *node = tdp_tree_at_most(trees[side], address);
  if (!node || address - node->key >= owner(node, side)->bytes) node = tdp_tree_at_least(trees[side], address);
  return owner(node, side);
}

/* Adds a copy of the part of `whole` that starts at `offset`. */
static tdp_mirror *insert_part(const tdp_mirror *whole, size_t offset, size_t bytes) {
  tdp_mirror *part = tdp_checker_memory(1, sizeof *part);
  *part = *whole;
  part->bytes = bytes;
  part->target.key += offset;
  tdp_tree_insert(&trees[HOST_SIDE], &part->host, whole->host.key + offset);
  if (part->region) tdp_tree_insert(&trees[TARGET_SIDE], &part->target, part->target.key);
  __atomic_fetch_add(&tdp_generation, 1, __ATOMIC_RELAXED);
  return part;
}

static tdp_mirror withdraw(tdp_mirror *mirror) {
  const tdp_mirror contents = *mirror;
  tdp_tree_remove(&trees[HOST_SIDE], &mirror->host);
  if (mirror->region) tdp_tree_remove(&trees[TARGET_SIDE], &mirror->target);
  free(mirror);
  __atomic_fetch_add(&tdp_generation, 1, __ATOMIC_RELAXED);
  return contents;
}

static void cut_out(side side, uintptr_t start, size_t bytes) {
  const uintptr_t end = start + bytes;
  for (tdp_mirror *it; bytes > 0 && (it = first_ending_after(side, start)) && node_of(it, side)->key < end;) {
    const uintptr_t first = node_of(it, side)->key;
    const tdp_mirror whole = withdraw(it);
    if (first < start) insert_part(&whole, 0, start - first);
    if (first + whole.bytes > end) insert_part(&whole, end - first, first + whole.bytes - end);
  }
}

tdp_mirror *tdp_add_mirror(const tdp_call *copy, uintptr_t host, tdp_region *region, uintptr_t target, size_t bytes) {
  const tdp_mirror mirror = {.host.key = host, .target.key = target, .region = region, .name = region->name, .copy = *copy};
  cut_out(HOST_SIDE, host, bytes);
  cut_out(TARGET_SIDE, target, bytes);
  tdp_watch_stack(host, bytes);
  return insert_part(&mirror, 0, bytes);
}

tdp_mirror *tdp_mirror_from(uintptr_t host) {
  return first_ending_after(HOST_SIDE, host);
}

tdp_mirror *tdp_mirror_before(uintptr_t host) {
  return owner(tdp_tree_at_most(trees[HOST_SIDE], host), HOST_SIDE);
}

tdp_mirror *tdp_mirror_of_target(uintptr_t target) {
  tdp_mirror *mirror = first_ending_after(TARGET_SIDE, target);
  return mirror && mirror->target.key <= target ? mirror : NULL;
}

void tdp_forget_host_range(uintptr_t start, size_t bytes) {
  tdp_lock();
  cut_out(HOST_SIDE, start, bytes);
  tdp_unlock();
}

void tdp_forget_region(const tdp_region *region) {
  for (tdp_mirror *it; (it = first_ending_after(TARGET_SIDE, region->start)) && it->region == region;) {
    tdp_mirror whole = withdraw(it);
    whole.region = NULL;
    if (whole.may_hold_poison || whole.due > tdp_waits) insert_part(&whole, 0, whole.bytes);
  }
}

bool tdp_check_waited(void) {
  tdp_lock();
  tdp_waits++;
  tdp_unlock();
  return false;
}

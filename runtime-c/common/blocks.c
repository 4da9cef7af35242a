#define _XOPEN_SOURCE 700
#include "blocks.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>

#include "checking.h"
#include "offload/target.h"

static void *tree;
static pthread_mutex_t tree_lock = PTHREAD_MUTEX_INITIALIZER;

/* Blocks that overlap compare equal, so a search finds the block around an address. */
static int compare_blocks(const void *left, const void *right) {
  const tdp_block *a = left, *b = right;
  if (a->start < b->start) return b->start - a->start < a->bytes ? 0 : -1;
  if (b->start < a->start) return a->start - b->start < b->bytes ? 0 : 1;
  return 0;
}

static tdp_block *overlapping(uintptr_t start, size_t bytes) {
  const tdp_block key = {.start = start, .bytes = bytes};
  tdp_block **node = tfind(&key, &tree, compare_blocks);
  return node ? *node : NULL;
}

static void discard(tdp_block *block) {
  tdelete(block, &tree, compare_blocks);
  free(block);
}

void tdp_add_block(const tdp_block *block) {
  tdp_block *entry = tdp_resize(&block->origin, NULL, sizeof *entry), *stale;
  *entry = *block;
  if (block->kind == TDP_TARGET_MEMORY) entry->device = tdp_device_current(&block->origin);
  pthread_mutex_lock(&tree_lock);
  /* Memory that was released with free() or cudaFree() has left its entry behind. */
  while ((stale = overlapping(block->start, block->bytes))) discard(stale);
  const bool added = tsearch(entry, &tree, compare_blocks);
  pthread_mutex_unlock(&tree_lock);
  if (!added) tdp_fail(&block->origin, "cannot allocate working memory on the host");
}

bool tdp_find_block(const void *address, tdp_block *found) {
  pthread_mutex_lock(&tree_lock);
  const tdp_block *block = overlapping((uintptr_t)address, 1);
  if (block) *found = *block;
  pthread_mutex_unlock(&tree_lock);
  return block != NULL;
}

bool tdp_take_allocation(const void *address, tdp_block *taken) {
  pthread_mutex_lock(&tree_lock);
  tdp_block *block = overlapping((uintptr_t)address, 1);
  const bool is_allocation = block && block->start == (uintptr_t)address && block->kind != TDP_VARIABLE;
  if (is_allocation) {
    *taken = *block;
    discard(block);
  }
  pthread_mutex_unlock(&tree_lock);
  return is_allocation;
}

static void *range_in_block(const tdp_call *call, const tdp_block *block, const void *target, size_t bytes) {
  const size_t offset = (uintptr_t)target - block->start;
  const tdp_call *origin = &block->origin;
  if (offset + bytes > block->bytes) {
    if (block->kind != TDP_VARIABLE && origin->file)
      tdp_fail(call, "%zu bytes at offset %zu run past the end of the %zu bytes allocated at %s:%d", bytes, offset,
               block->bytes, origin->file, origin->line);
    tdp_fail(call, "%zu bytes at offset %zu run past the end of the %zu bytes %s %s", bytes, offset, block->bytes,
             block->kind == TDP_VARIABLE ? "of the variable" : "from", origin->name);
  }
  /* A unified program registers its variables before it knows where it runs. */
  if (block->kind != TDP_VARIABLE || !tdp_device_is_gpu) return (void *)target;
  return (char *)tdp_device_symbol_address(call, block->symbol) + offset;
}

static void *checked_range(const tdp_call *call, const void *target, size_t bytes, bool for_kernels) {
  tdp_block block;
  tdp_require(call, target, "the target pointer");
  tdp_product(call, bytes, 1);
  if (TDP_CHECK(target_side(call, target, bytes))) return (void *)target;
  if (tdp_find_block(target, &block)) return range_in_block(call, &block, target, bytes);
  if (for_kernels && !tdp_device_can_reach(call, target))
    tdp_fail(call, "%p is neither target memory nor a target variable", target);
  return (void *)target;
}

void tdp_require_host(const tdp_call *call, const void *host, size_t bytes, const void *target) {
  tdp_require(call, host, "the host pointer");
  TDP_CHECK(host_side(call, host, tdp_product(call, bytes, 1), target));
}

void *tdp_copy_range(const tdp_call *call, const void *target, size_t bytes) {
  return checked_range(call, target, bytes, false);
}

void *tdp_target_range(const tdp_call *call, const void *target, size_t bytes) {
  return checked_range(call, target, bytes, true);
}

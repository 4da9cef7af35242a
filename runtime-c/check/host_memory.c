#define _GNU_SOURCE
#include "host_memory.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "mirrors.h"
#include "symbols.h"

static tdp_node *blocks;

static tdp_heap_block *block_at_most(uintptr_t address) {
  tdp_node *node = tdp_tree_at_most(blocks, address);
  return node ? TDP_OWNER(node, tdp_heap_block, node) : NULL;
}

static void discard(tdp_heap_block *block) {
  tdp_forget_host_range(block->node.key, block->bytes);
  tdp_tree_remove(&blocks, &block->node);
  free(block);
}

void tdp_add_heap_block(void *memory, size_t bytes, const char *maker, tdp_place place) {
  const uintptr_t start = (uintptr_t)memory;
  if (!memory || bytes == 0) return;
  /* Code that is not instrumented may have freed what was here. */
  for (tdp_heap_block *old; (old = block_at_most(start + bytes - 1)) && old->node.key + old->bytes > start;) discard(old);
  tdp_forget_host_range(start, bytes);
  tdp_heap_block *block = tdp_checker_memory(1, sizeof *block);
  *block = (tdp_heap_block){.bytes = bytes, .maker = maker, .made_at = place};
  tdp_tree_insert(&blocks, &block->node, start);
}

void tdp_remove_heap_block(void *memory) {
  tdp_heap_block *block = block_at_most((uintptr_t)memory);
  if (block && block->node.key == (uintptr_t)memory) discard(block);
}

const tdp_heap_block *tdp_heap_block_around(uintptr_t address) {
  const tdp_heap_block *block = block_at_most(address);
  return block && address - block->node.key < block->bytes ? block : NULL;
}

static void note_argument(tdp_finding *finding, uintptr_t start, uintptr_t address) {
  const char *name = tdp_argument_into(start, address);
  if (name) tdp_note(finding, (tdp_place){0}, "the kernel's argument `%s` leads to it", name);
}

static bool note_frame(tdp_finding *finding, uintptr_t address) {
  enum { LARGEST_FRAME = 8 << 20 };
  tdp_line lines[TDP_MOST_INLINED];
  tdp_frame *frames;
  size_t depth = tdp_frames(&frames);
  if (depth == 0 || address < frames[depth - 1].stack || address > frames[0].stack + LARGEST_FRAME) return false;
  const size_t innermost = depth;
  while (depth > 1 && frames[depth - 2].stack <= address) depth--;
  const tdp_place inside = depth < innermost ? tdp_place_of_code(frames[depth].caller) : finding->head.place;
  const char *function = lines[tdp_lines_of(inside, lines) - 1].function;
  if (*function)
    tdp_note(finding, (tdp_place){0}, "the memory is on the host's stack, near the variables of `%s`", function);
  else
    tdp_note(finding, (tdp_place){0}, "the memory is on the host's stack");
  note_argument(finding, depth < innermost ? frames[depth].stack : address, address);
  return true;
}

void tdp_note_host_memory(tdp_finding *finding, uintptr_t address) {
  const tdp_heap_block *block = tdp_heap_block_around(address);
  tdp_static_object object;
  if (block) {
    tdp_note(finding, block->made_at, "its %zu bytes were allocated here on the host, by `%s`", block->bytes, block->maker);
    note_argument(finding, block->node.key, address);
  } else if (tdp_find_static_object(address, &object) && object.name) {
    /* A static local is `name.1` to gcc, and `function.name` to clang. */
    const char *dot = strchr(object.name, '.'), *name = dot && !isdigit((unsigned char)dot[1]) ? dot + 1 : object.name;
    tdp_note(finding, (tdp_place){0}, "the memory is the host's static variable `%.*s`, of %zu bytes",
             (int)strcspn(name, ".@"), name, object.bytes);
    note_argument(finding, object.start, address);
  } else if (!note_frame(finding, address)) {
    tdp_note(finding, (tdp_place){0}, "the address is %#zx", (size_t)address);
  }
}

/* targetdp/intercept.h leads to the rest. They are weak, since a program may define one of those names itself. */

static void *noted(void *memory, size_t bytes, const char *maker, uintptr_t code) {
  tdp_lock();
  tdp_add_heap_block(memory, bytes, maker, tdp_place_of_code(code));
  tdp_unlock();
  return memory;
}

__attribute__((weak)) void *tdp_checked_malloc(size_t bytes) {
  if (tdp_private_end) return tdp_allocate_region(TDP_IN_TARGET, bytes, "malloc", tdp_place_of_code(TDP_CALLER));
  return noted(malloc(bytes), bytes, "malloc", TDP_CALLER);
}

__attribute__((weak)) void *tdp_checked_calloc(size_t count, size_t size) {
  return noted(calloc(count, size), count * size, "calloc", TDP_CALLER);
}

__attribute__((weak)) void *tdp_checked_aligned_alloc(size_t alignment, size_t bytes) {
  return noted(aligned_alloc(alignment, bytes), bytes, "aligned_alloc", TDP_CALLER);
}

__attribute__((weak)) int tdp_checked_posix_memalign(void **memory, size_t alignment, size_t bytes) {
  const int error = posix_memalign(memory, alignment, bytes);
  if (!error) noted(*memory, bytes, "posix_memalign", TDP_CALLER);
  return error;
}

/* Whether the C library may have it. */
static bool give_up(const char *call, void *memory, uintptr_t code) {
  const tdp_place place = tdp_place_of_code(code);
  tdp_lock();
  tdp_region *region = tdp_region_around((uintptr_t)memory);
  const bool is_hosts = !region || region->space >= TDP_IN_LITERALS;
  if (is_hosts) {
    tdp_remove_heap_block(memory);
  } else if (tdp_private_end && region->maker && strcmp(region->maker, "malloc") == 0) {
    if (!tdp_is_bad_free(call, place, memory)) tdp_free_region(region, place);
  } else if (tdp_is_news(TDP_FREE_FAULT, place, 0)) {
    tdp_finding finding = tdp_finding_at(TDP_FREE_FAULT, place, "`%s` is given %s, which is not the host's to free", call,
                                         tdp_name_region(region).text);
    tdp_note_region(&finding, region);
    tdp_report(&finding, "use the call that goes with its allocation, such as `targetFree`, on the host");
  }
  tdp_unlock();
  return is_hosts;
}

__attribute__((weak)) void *tdp_checked_realloc(void *memory, size_t bytes) {
  return give_up("realloc", memory, TDP_CALLER) ? noted(realloc(memory, bytes), bytes, "realloc", TDP_CALLER) : NULL;
}

__attribute__((weak)) void tdp_checked_free(void *memory) {
  if (memory && give_up("free", memory, TDP_CALLER)) free(memory);
}

#include "handles.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static tdp_node *objects;
static unsigned long made;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void *tdp_new_object(const tdp_call *call, tdp_handle_kind kind, size_t bytes) {
  tdp_node *node = memset(tdp_resize(call, NULL, bytes), 0, bytes);
  pthread_mutex_lock(&lock);
  tdp_tree_insert(&objects, node, ++made * TDP_HANDLE_KINDS + kind);
  pthread_mutex_unlock(&lock);
  return node;
}

void tdp_free_object(void *object) {
  pthread_mutex_lock(&lock);
  tdp_tree_remove(&objects, object);
  pthread_mutex_unlock(&lock);
  free(object);
}

void *tdp_object_of(const tdp_call *call, tdp_handle_kind kind, unsigned long number) {
  static const char *const names[] = {"group", "segmented array", "stream"};
  const bool is_of_kind = number % TDP_HANDLE_KINDS == kind && number >= TDP_HANDLE_KINDS;
  pthread_mutex_lock(&lock);
  tdp_node *node = tdp_tree_at_most(objects, number);
  const bool is_live = node && node->key == number, was_made = number / TDP_HANDLE_KINDS <= made;
  pthread_mutex_unlock(&lock);
  if (is_of_kind && is_live) return node;
  tdp_fail(call, is_of_kind && was_made ? "the %s has been freed" : "the %s was never made", names[kind]);
}

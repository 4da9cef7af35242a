/* An ordered set of addresses whose nodes lie inside their owners. Unlike tsearch, it finds neighbours,
 * and allocates nothing. Keys may repeat. */
#ifndef TDP_OFFLOAD_TREE_H
#define TDP_OFFLOAD_TREE_H

#include <stddef.h>
#include <stdint.h>

typedef struct tdp_node {
  struct tdp_node *left, *right;
  uintptr_t key;
} tdp_node;

#define TDP_OWNER(node, type, member) ((type *)((char *)(node) - offsetof(type, member)))

void tdp_tree_insert(tdp_node **root, tdp_node *node, uintptr_t key);
void tdp_tree_remove(tdp_node **root, tdp_node *node);

/* The node with the greatest key up to `key`, or the least from `key` on. Null if there is none. */
tdp_node *tdp_tree_at_most(tdp_node *root, uintptr_t key);
tdp_node *tdp_tree_at_least(tdp_node *root, uintptr_t key);

#endif

/* A treap. A node's priority is a hash of its address, so rows that come in order keep it balanced. */
#include "tree.h"

#include <stdbool.h>

static uint64_t priority(const tdp_node *node) {
  const uint64_t mixed = (uintptr_t)node * UINT64_C(0x9e3779b97f4a7c15);
  return (mixed ^ mixed >> 32) * UINT64_C(0xd6e8feb86659fd93);
}

static bool precedes(const tdp_node *a, const tdp_node *b) {
  return a->key != b->key ? a->key < b->key : (uintptr_t)a < (uintptr_t)b;
}

void tdp_tree_insert(tdp_node **root, tdp_node *node, uintptr_t key) {
  node->key = key;
  while (*root && priority(*root) > priority(node)) root = precedes(node, *root) ? &(*root)->left : &(*root)->right;

  /* The subtree that the node displaces is split between its two sides. */
  tdp_node *rest = *root, **before = &node->left, **after = &node->right;
  while (rest) {
    if (precedes(rest, node)) {
      *before = rest;
      before = &rest->right;
      rest = rest->right;
    } else {
      *after = rest;
      after = &rest->left;
      rest = rest->left;
    }
  }
  *before = *after = NULL;
  *root = node;
}

void tdp_tree_remove(tdp_node **root, tdp_node *node) {
  while (*root != node) root = precedes(node, *root) ? &(*root)->left : &(*root)->right;
  tdp_node *before = node->left, *after = node->right;
  while (before && after) {
    if (priority(before) > priority(after)) {
      *root = before;
      root = &before->right;
      before = before->right;
    } else {
      *root = after;
      root = &after->left;
      after = after->left;
    }
  }
  *root = before ? before : after;
}

tdp_node *tdp_tree_at_most(tdp_node *root, uintptr_t key) {
  tdp_node *best = NULL;
  for (; root; root = root->key <= key ? root->right : root->left)
    if (root->key <= key) best = root;
  return best;
}

tdp_node *tdp_tree_at_least(tdp_node *root, uintptr_t key) {
  tdp_node *best = NULL;
  for (; root; root = root->key >= key ? root->left : root->right)
    if (root->key >= key) best = root;
  return best;
}

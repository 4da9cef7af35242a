/* Hand-written CUDA for each lattice kernel, and two ways to copy device memory. */
#ifndef TWINS_H
#define TWINS_H
#include <stddef.h>
#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
  const char *name;
  void (*step)(void *out, const void *in);
} twin_t;

extern const twin_t twins[]; /* in the order of `kernels` */
extern int twin_block_size;
void twins_init(int edge);

/* `bytes` is a multiple of 16. */
void copy_by_kernel(void *to, const void *from, size_t bytes);
void copy_by_runtime(void *to, const void *from, size_t bytes);

void print_device_name(void);

#ifdef __cplusplus
}
#endif
#endif

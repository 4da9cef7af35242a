/* What generated launch stubs call. A failure stops the program and names the user's launch.
 * --emit copies the paragraphs that a program uses: keep each small, with no blank line inside. */
#ifndef TDP_LAUNCH_H
#define TDP_LAUNCH_H
#ifdef __cplusplus
extern "C" {
#endif

/* A kernel, the fields of its `tdp_probe`, and its best block size on each device (zero until first launched). */
typedef struct {
  const void *kernel;
  const char *name, *file; int line; const char *model, *notes; void *record;
  int block_size[16];
} tdp_kernel;

/* Launches a kernel that has a grid-stride loop, with about enough threads for the extent, and at most 2^31.
 * `values` are those that the profiler's model needs. */
void tdp_launch_grid(tdp_kernel *, void **arguments, double extent, int sites_for_each_thread, const long *values);

/* For an extent that only the device knows. The user's launch then sizes the grid. */
#define TDP_EXTENT_OF_LAUNCH (-1e300)

/* An argument that points into a target variable has the host's address for it. This gives the device's. */
void *tdp_kernel_address(const volatile void *pointer);

/* Whether no two of the pointers lead into the same allocation. */
int tdp_are_separate(const void *const *pointers, int count);

/* Launches one thread. */
void tdp_launch_single(tdp_kernel *, void **arguments);

/* Device memory, aligned to 64 bytes, that holds an entry's variables between its kernels.
 * It is valid until this host thread asks for the next frame. */
void *tdp_frame(__SIZE_TYPE__ bytes);

/* Waits for earlier kernels, and copies part of the frame to the host. */
void tdp_read_frame(void *host, const void *frame_part, __SIZE_TYPE__ bytes);

#ifdef __cplusplus
}
#endif
#endif

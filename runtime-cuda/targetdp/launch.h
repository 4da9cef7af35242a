/* What generated launch stubs call. A failure stops the program and names the user's launch.
 * --emit copies the paragraphs that a program uses: keep each small, with no blank line inside. */
#ifndef TDP_LAUNCH_H
#define TDP_LAUNCH_H
#ifdef __cplusplus
extern "C" {
#endif

/* A kernel, its entry's name, and its best block size on each device (zero until first launched). */
typedef struct {
  const void *kernel;
  const char *name;
  int block_size[16];
} tdp_kernel;

/* Launches about `threads` threads, and at most 2^31, of a kernel with a grid-stride loop.
 * Zero threads means that the extent of the user's launch sizes the grid. */
void tdp_launch_grid(tdp_kernel *, void **arguments, unsigned long long threads);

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

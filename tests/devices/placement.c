/* Prints what the runtime has chosen for this rank. */
#include <omp.h>

#include "targetDP.h"

__targetEntry__ void clear(int *x) {
  __targetTLPNoStride__(int i, 100) x[i] = 0;
}

int main(void) {
  int *t_x;
  targetMalloc((void **)&t_x, 100 * sizeof(int));
  clear __targetLaunch__(100)(t_x);
  targetFree(t_x);
#ifdef __NVCC__
  int gpu;
  cudaGetDevice(&gpu);
  printf("device %d on GPU %d\n", targetGetDevice(), gpu);
#else
  printf("%d threads of %d\n", omp_get_max_threads(), omp_get_num_procs());
#endif
  return 0;
}

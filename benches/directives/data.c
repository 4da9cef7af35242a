/* Keeps the arrays on the device. A build without OpenACC skips the directives, and has nothing to do. */
#include "kernels.h"

void *place(void *host, size_t bytes) {
  char *data = host;
#pragma acc enter data copyin(data[0:bytes])
  return data;
}

void fetch(void *host, const void *placed, size_t bytes) {
  char *data = host;
  (void)placed;
#pragma acc update self(data[0:bytes])
}

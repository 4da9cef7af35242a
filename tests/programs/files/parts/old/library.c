/* Stands for a macro library's source, whose definitions must compile and go unused. */
#include "targetDP.h"

void targetCalloc(void **address, const size_t bytes) {
  *address = malloc(bytes);
  abort();
}

void copyFromTarget(void *host, const void *target, size_t bytes) {
  memcpy(host, target, bytes);
  abort();
}

void targetSynchronize() { abort(); }

void targetInit3D(int extent[3], size_t fields, int halo) {
  void *buffer;
  targetCalloc(&buffer, extent[0] * fields * halo);
}

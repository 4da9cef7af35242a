/* A construct asks for a device that does not exist. */
#include "../parts/lowered.h"

int main(void) {
  int a = 0;
  tdp_construct *region = CONSTRUCT(TDP_OPENMP, WHOLE(COPY, a)); // stops: there is no device 99
  region->device = 99;
  tdp_begin(region);
  return 0;
}

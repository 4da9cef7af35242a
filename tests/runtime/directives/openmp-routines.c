/* OpenMP's device routines are ours, even with the host's library ahead of them. */
// only: gcc
// flags: -fopenmp -lgomp
#include <omp.h>

#include "parts/lowered.h"

void *omp_get_mapped_ptr(const void *, int);

static void copies(int device, int host) {
  int from[2][3][4], to[3][3][3] = {{{0}}}, *memory = omp_target_alloc(sizeof from, device);
  for (int i = 0; i < 24; i++) from[i / 12][i / 4 % 3][i % 4] = i + 1;
  CHECK(omp_target_memcpy(memory, from, sizeof from - 4, 4, 4, device, host) == 0 && peek(memory, 1) == 2);
  const size_t volume[] = {2, 2, 2}, to_offsets[] = {1, 0, 1}, from_offsets[] = {0, 1, 2};
  const size_t to_extents[] = {3, 3, 3}, from_extents[] = {2, 3, 4};
  CHECK(!omp_target_memcpy_rect(to, memory, 4, 3, volume, to_offsets, from_offsets, to_extents, from_extents, host,
                                device));
  for (int i = 0; i < 3; i++)
    for (int j = 0; j < 3; j++)
      for (int k = 0; k < 3; k++) CHECK(to[i][j][k] == (i > 0 && j < 2 && k > 0 ? from[i - 1][j + 1][k + 1] : 0));
  CHECK(omp_target_memcpy(to, memory, 4, 0, 0, host + 1, device) != 0 && !omp_target_alloc(4, host + 1));

  CHECK(omp_target_associate_ptr(to, memory, 8, 4, device) == 0 && omp_target_is_present(to, device));
  CHECK(omp_get_mapped_ptr(to, device) == (has_separate_memory() ? memory + 1 : to[0][0]));
  CHECK(omp_target_disassociate_ptr(to, device) == 0);
  CHECK(omp_target_is_present(to, device) == !has_separate_memory());
  omp_target_free(memory, device);
}

static void one_count(int device) {
  int a = 1;
  tdp_construct *region = begin(CONSTRUCT(TDP_OPENMP, WHOLE(COPY, a)));
  CHECK(region->is_on_device && omp_target_is_present(&a, device));
  tdp_exit_data(CONSTRUCT(TDP_OPENMP, WHOLE(TDP_FINALIZE, a)));
  CHECK(omp_target_is_present(&a, device) == !has_separate_memory());
  tdp_update(CONSTRUCT(TDP_OPENMP, WHOLE(TDP_OUT, a)));
  a = 2;
  tdp_end(region);
  CHECK(a == 2);
}

int main(void) {
  const int host = omp_get_initial_device();
  CHECK(host > 0 && host == omp_get_num_devices() && omp_get_device_num() == host && omp_get_default_device() == 0);
  for (int device = 0; device < host; device++) {
    omp_set_default_device(device);
    one_count(device);
  }
  copies(0, host);
  omp_set_default_device(host);
  tdp_construct *region = begin(CONSTRUCT(TDP_OPENMP | TDP_COMPUTE, WHOLE(TDP_IN, host)));
  CHECK(!region->is_on_device && omp_is_initial_device());
  tdp_end(region);
  return pass();
}

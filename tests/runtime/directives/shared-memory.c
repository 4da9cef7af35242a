/* On the CPU, clauses copy nothing and miss nothing. */
// only: cpu
// flags: -fopenmp
#include "parts/lowered.h"

/* clang's omp.h answers this itself. */
int omp_is_initial_device(void);

int main(void) {
  int a[4] = {1, 2, 3, 4}, b[2] = {5, 6}, c = 7, value = 8, on_host = 0;
  tdp_enter_data(CONSTRUCT(0, SECTION(TDP_IN, a, 0, 2)));
  tdp_construct *region = begin(CONSTRUCT(TDP_COMPUTE | TDP_OPENMP, SECTION(TDP_ZERO, a, 1, 3), WHOLE(TDP_ZERO, b),
                                          POINTER(TDP_PRESENT, &c), WHOLE(TDP_OWN_COPY, a)));
  CHECK(region->is_on_device && region->items[0].device == a && a[1] == 2 && a[3] == 4 && b[1] == 0);
  CHECK(region->items[3].device != a && peek(region->items[3].device, 3) == 4);
  tdp_write_scalar(&c, &value, sizeof c, 0);
  tdp_write_scalar(&b[0], &value, sizeof c, 0);
  CHECK(c == 7 && b[0] == 8);
#pragma omp parallel num_threads(3) reduction(+ : on_host)
  on_host += omp_is_initial_device();
  tdp_end(region);
  CHECK(on_host == 0 && omp_is_initial_device());

  tdp_update(CONSTRUCT(0, WHOLE(TDP_OUT, c)));
  tdp_exit_data(CONSTRUCT(0, WHOLE(TDP_OUT, a)));
  tdp_enter_data(CONSTRUCT(0, WHOLE(TDP_ZERO, a)));
  CHECK(a[0] == 0 && acc_is_present(&c, sizeof c));

  acc_set_device_num(3, acc_device_nvidia);
  CHECK(acc_get_device_type() == acc_device_host && acc_get_num_devices(acc_device_nvidia) == 0);
  return pass();
}

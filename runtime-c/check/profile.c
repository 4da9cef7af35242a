/* Checked kernels are not timed, since their times would say nothing of the program. Its transfers are still counted. */
#include "common/profile/target.h"

void tdp_device_settle(const tdp_call *call) {
  (void)call;
}

tdp_machine tdp_device_finish_profile(void) {
  return (tdp_machine){false, "--target=check, which times no kernel"};
}

tdp_peaks tdp_device_measure_peaks(void) {
  return (tdp_peaks){0, 0, 0};
}

/* y = y + a x on all devices at once, checked against the host.
 *
 *   TARGETDP_DEVICES=3 targetdp-cc --run examples/axpy-devices.c
 */
// devices: 1 2 3 5
// prints: test ok
#include <math.h>

#include "targetDP.h"

#define SIZE 1024

/* An ordinary kernel, which knows of one device only. */
__targetEntry__ void axpy(float a, const float *x, float *y, int length) {
  __targetTLP__(int base, length) {
    __targetILP__(int lane) y[base + lane] += a * x[base + lane];
  }
}

int main(void) {
  static float x[SIZE], y[SIZE], expected[SIZE];
  const float a = 0.42f;
  for (int i = 0; i < SIZE; i++) {
    x[i] = rand() / (float)RAND_MAX;
    y[i] = rand() / (float)RAND_MAX;
    expected[i] = y[i] + a * x[i];
  }

  const targetGroup_t devices = targetGroupCreate(0, NULL); /* all that there are */
  const targetSegmented_t t_x = targetSplit(devices, SIZE, sizeof(float));
  const targetSegmented_t t_y = targetSplit(devices, SIZE, sizeof(float));
  targetScatter(t_x, x);
  targetScatter(t_y, y);

  /* Each device gets its own parts of the arrays, and its own length. */
  axpy __targetLaunchAll__(devices)(a, t_x, t_y, targetPartLength(t_y));

  targetGather(y, t_y); /* waits for the launch */
  targetSegmentedFree(t_x);
  targetSegmentedFree(t_y);
  targetGroupFree(devices);

  int is_right = 1;
  for (int i = 0; i < SIZE; i++) is_right &= fabsf(y[i] - expected[i]) < 1e-6f;
  puts(is_right ? "test ok" : "test not ok");
  return !is_right;
}

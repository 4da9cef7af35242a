/* Target variables: whole, in part, through their address, and as the target side of other calls. */
#include "check.h"

typedef struct {
  int steps;
  double weights[3];
} settings;

__targetConst__ settings t_settings;
static __targetConst__ int t_preset[2] = {11, 12};
__target__ double t_totals[4];

int main(void) {
  settings back;
  int preset[2];
  copyConstFromTarget(preset, t_preset, sizeof preset);
  CHECK(preset[0] == 11 && preset[1] == 12);

  copyConstToTarget(&t_settings, &(settings){5, {1, 2, 3}}, sizeof(settings));
  copyConstToTarget(&t_settings.weights[2], &(double){9}, sizeof(double));
  copyConstFromTarget(&back, &t_settings, sizeof back);
  CHECK(back.steps == 5 && back.weights[0] == 1 && back.weights[1] == 2 && back.weights[2] == 9);

  double *t_weights, weight;
  targetConstAddress((void **)&t_weights, t_settings.weights);
  copyFromTarget(&weight, t_weights + 1, sizeof weight);
  CHECK(weight == 2);

  targetSetConstant(t_totals, 1.5, 4);
  copyToTarget(&t_totals[3], &weight, sizeof weight);
  CHECK(targetDoubleSum(t_totals, 4) == 6.5);
  return pass();
}

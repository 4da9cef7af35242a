// flags: --target=cuda
#include "targetDP.h"

__targetConst__ double t_factor, t_weights[3];
__targetConst__ struct { int counts[2], size; } t_table;
__targetConst__ const int t_fixed = 3;

void writes(void) { t_factor = 2; }
//                  ^ W0301 `copyConstToTarget`
double reads(void) { return t_weights[1]; }
//                          ^ W0301 `t_weights`
int reads_a_member(void) { return t_table.size; }
//                                ^ W0301 `t_table`

size_t takes_addresses_and_sizes(double *values, void **address) {
  copyConstToTarget(&t_factor, values, sizeof t_factor);
  copyConstToTarget(t_weights, values, sizeof(t_weights[0]));
  copyConstToTarget((void *)&t_weights[1], values, sizeof *t_weights);
  copyConstToTarget(t_table.counts, values, sizeof t_table.counts);
  targetConstAddress(address, t_table);
  *address = (void *)&t_factor;
  *address = t_weights + 1;
  return sizeof t_table + t_fixed;
}

double hides_the_name(double t_factor) { return t_factor; }

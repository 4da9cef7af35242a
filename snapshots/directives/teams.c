/* A loop that asks which team runs each iteration. */
#include <omp.h>
#include <stdio.h>

int main(void) {
  int owner[12];
#pragma omp target teams distribute num_teams(3) dist_schedule(static, 2) map(from: owner)
  for (int i = 0; i < 12; i++) owner[i] = 10 * omp_get_num_teams() + omp_get_team_num();
  puts(owner[5] == 32 && owner[6] == 30 ? "ok" : "wrong");
  return 0;
}

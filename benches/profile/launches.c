/* Times launches with no probe, with profiling off, and with it on. They take turns in one process, which must
 * start with profiling on. */
#include <time.h>

#include "targetDP.h"

extern int tdp_is_profiling;

typedef void step(double *out, const double *in, int sites);
step as_built, without_probe;

enum { MOST_ROUNDS = 301, MOST_SITES = 1 << 21 };

static double seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static int compare(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *values, int count) {
  qsort(values, (size_t)count, sizeof *values, compare);
  return values[count / 2];
}

int main(int count, char **arguments) {
  const int rounds = count > 1 ? atoi(arguments[1]) : MOST_ROUNDS;
  if (!tdp_is_profiling || rounds < 1 || rounds > MOST_ROUNDS) return puts("run this through benches/profile/run"), 1;
  double *out, *in;
  targetCalloc((void **)&out, MOST_SITES * sizeof *out);
  targetCalloc((void **)&in, 2 * MOST_SITES * sizeof *in);
  printf("%8s %12s %12s %10s %12s\n", "sites", "launch, ns", "off / none", "on / off", "on - off, ns");
  for (int sites = 64; sites <= MOST_SITES; sites *= 8) {
    const int launches = 1 + (1 << 21) / (sites + 100);
    double off[MOST_ROUNDS], off_ratios[MOST_ROUNDS], on_ratios[MOST_ROUNDS], added[MOST_ROUNDS];
    for (int round = 0; round < rounds; round++) {
      double times[3];
      for (int turn = 0; turn < 3; turn++) {
        const int which = (turn + round) % 3;
        step *const run = which == 0 ? without_probe : as_built;
        tdp_is_profiling = which == 2;
        const double started = seconds();
        for (int launch = 0; launch < launches; launch++) run(out, in, sites);
        times[which] = 1e9 * (seconds() - started) / launches;
      }
      off[round] = times[1];
      off_ratios[round] = times[1] / times[0];
      on_ratios[round] = times[2] / times[1];
      added[round] = times[2] - times[1];
    }
    printf("%8d %12.1f %12.3f %10.3f %12.1f\n", sites, median(off, rounds), median(off_ratios, rounds),
           median(on_ratios, rounds), median(added, rounds));
  }
  return 0;
}

// flags: -Wno-dangling-else -Wno-implicit-fallthrough -Wno-empty-body
/* Loops, switches and jumps, also those that C++ forbids. */
#include "../expect.h"

CASE(switches) {
  EACH_SITE {
    int result = 0;
    switch (site) {
      int declared_first;
      case 0: result += 1;
      default: declared_first = 10; result += declared_first; break;
      case 2: case 3: { int inner = 100; result += inner; }
      case 1 ? 4 : 5: result += 1000;
    }
    EXPECT(result == (int[]){11, 10, 1100, 1100, 1000}[site]);
    switch ((char)('a' + site)) case 'b': result = -1;
    switch (site + (1L << 40)) { case (1L << 40) + 2: result = -2; }
    switch (site - 5u) { case -2: result = -3; }
    EXPECT(site == 0 || site == 4 ? result > 0 : result == -site);

    int copied = 0, rounds = (site + 4) / 4;
    switch ((site + 1) % 4) {
      case 0: do { copied++;
      case 3: copied++;
      case 2: copied++;
      case 1: copied++;
      } while (--rounds > 0);
    }
    EXPECT(copied == site + 1);
  }
}

CASE(loops) {
  EACH_SITE {
    int total = 0, k = 0;
    for (int i = 0, *p = &total, step[1] = {2}; i < 10; i += *step) {
      if (i == 2) continue;
      if (i == 8) break;
      int i = 100;
      *p += i;
    }
    EXPECT(total == 300);
    do if (++k < 3) continue; else total++;
    while (k < 4);
    for (;;) if (++k > 6) break;
    while (k-- > 5);
    EXPECT(total == 302 && k == 4);
    if (one) if (!one) total = 1; else total = 2;
    EXPECT(total == 2);
    if (!one) { if (one) total = 3; } else total = 4;
    if (one) { while (!one) if (one) total = 5; } else total = 6;
    EXPECT(total == 4);
#pragma GCC unroll 2
    for (k = 0; k < 4; k++) total += k;
    EXPECT(total == 10);
  }
}

CASE(jumps) {
  int rounds = 0;
again:
  if (++rounds < 3) goto again;
  EACH_SITE {
    int steps = 0;
    if (site % 2) goto past;
    int skipped = 5, array[2] = {1, 2};
    const int fixed = 3;
    steps = skipped + array[1] + fixed;
  past:
    skipped = 1;
    EXPECT(steps + skipped == (site % 2 ? 1 : 11) && rounds == 3);
    goto inside;
    while (steps < 20) {
      steps += 5;
    inside:
      steps += 5;
    }
    for (int i = 0; i < 3; i++)
      for (int j = 0; j < 3; j++)
        if (i * j == 2) goto found; else steps++;
  found:
    EXPECT(steps == 30);
  }
}

int main(void) {
  RUN(switches);
  RUN(loops);
  RUN(jumps);
  return PASS();
}

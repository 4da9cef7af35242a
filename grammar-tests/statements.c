/* Case ranges, computed gotos, labels in odd places, and a pragma before an unbraced body. */
void statements(int n, int *p) {
  static void *targets[] = {&&first, &&last};
  switch (n) {
    case 1 ... 3: case 1 ? 4 : 5: n++;
    default: break;
  }
  if (n)
#pragma GCC unroll 2
    for (int i = 0, j = 1; i < j; i++, j--) continue;
  if (n) if (p) n = 1; else n = 2;
  do n--; while (n && p);
  goto *targets[n];
first:
  int after_a_label = ({ int twice = 2 * n; twice; }) + 1;
  __asm__ volatile("" : "+r"(n));
last:
}

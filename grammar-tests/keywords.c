/* targetDP's keywords, wherever they may stand. */
static __targetConst__ double t_scale[2] = {1, 2};
double __targetHost__ __target__ both(double x);

void __targetEntry__ kernel(double *x, int n) {
  int base, v;
  __targetTLP__(base, n) __targetILP__(v) x[base + v] *= t_scale[0];
  if (n) __targetTLPNoStride__(unsigned long i, (n) - 1) { x[i] = 0; }
  else __targetILP__(int lane) if (lane) continue; else break;
}

void host(double *x, int n, struct { void (*entries[2])(double *, int); } *table) {
  kernel __targetLaunch__(n)(x, n);
  if (n) table->entries[1] __targetLaunchNoStride__(n / 2)(x, n), n++;
  (*kernel) __targetLaunch__(1)(x, 0);
}

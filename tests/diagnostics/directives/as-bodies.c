void fetch(double *x, int n, int is_stale) {
  if (is_stale)
#pragma acc update self(x[0:n])
//      ^ W0502 this `update` is the whole body
    x[0] = 0;
  for (int queue = 0; queue < 2; queue++)
#pragma acc wait(queue)
//      ^ W0502 this `wait` is the whole body
    x[1] = 0;
}

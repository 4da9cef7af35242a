void until_negative(double *x, int n) {
#pragma acc parallel loop
  for (int i = 1; i < n; i *= 2) x[i] = 0;
//^ R0501 its iterations cannot be counted
}

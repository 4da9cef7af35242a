void elements(double *x, int n) {
#pragma acc parallel loop
  for (int i = 1; i < n; i++) x[i] += x[i - 1];
//^ W0501 depend on each other through `x`
#pragma omp target teams distribute parallel for
  for (int i = 1; i < n; i++) x[i - 1] = x[i];
//^ W0501 depend on each other through `x`
}

void scalar(double *x, int n, double previous) {
#pragma acc kernels loop independent
  for (int i = 0; i < n; i++) {
//^ W0501 reads the `previous` that an earlier one set
    x[i] = previous;
    previous = i;
  }
}

double reduction(const double *x, int n, double sum) {
#pragma acc parallel loop
  for (int i = 0; i < n; i++) sum += x[i];
//^ W0501 accumulates into `sum`, and no `reduction` clause
  return sum;
}

void barrier(double *x, double *y, int n) {
#pragma acc parallel
  {
#pragma acc loop
    for (int i = 0; i < n; i++) x[i] = i;
#pragma acc loop
    for (int i = 0; i < n; i++) y[i] = x[n - 1 - i];
//                                     ^ W0501 elements of `x` that other gangs wrote
  }
}

/* A function for each kind of remark that -Minfo makes. */
int printf(const char *, ...);

void data(double *x, int n) {
#pragma acc enter data copyin(x[0:n])
#pragma acc data present(x[0:n])
  {
#pragma acc update self(x[1:2])
  }
#pragma omp target exit data map(from: x[0:n])
}

void inferred_bounds(double *restrict y, const double *restrict x, int n) {
#pragma acc kernels
  for (int i = 1; i < n - 1; i++) y[i] = x[i - 1] + x[i + 1];
}

void unknown_bounds(double *restrict y, const double *restrict x, const int *restrict place, int n) {
#pragma acc kernels
  for (int i = 0; i < n; i++) y[i] = x[place[i]];
}

void pointers(double *to, const double *from, int n) {
#pragma acc kernels
  for (int i = 0; i < n; i++) to[i] = from[i];
}

void rows(double *x, int m, int n, int stride) {
#pragma acc kernels
  for (int i = 0; i < m; i++)
    for (int j = 0; j < n; j++) x[i * stride + j] *= 2;
}

double reductions(const double *x, int n) {
  double sum = 0, most = 0;
#pragma acc parallel loop reduction(+: sum)
  for (int i = 0; i < n; i++) sum += x[i];
#pragma acc kernels
  for (int i = 0; i < n; i++) most = x[i] > most ? x[i] : most;
  return sum / most;
}

void obstacles(double *restrict x, const int *restrict place, int n) {
  double previous = 0;
#pragma acc kernels copy(x[0:n])
  {
    for (int i = 1; i < n; i++) x[i] += x[i - 1];
    for (int i = 0; i < n; i++) x[place[i]] += 1;
    for (int i = 0; i < n; i++) x[i] = previous = 2 * previous + x[i];
    for (int i = 0; i < n; i++) printf("%g\n", x[i]);
    for (int i = 0; i < n; i++)
      if (x[i]-- < 0) break;
  }
}

void interchange(int n, double x[n][n]) {
#pragma acc kernels
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++) x[i][j] += 1;
}

void schedules(int n, double x[n][n]) {
#pragma acc region
  {
#pragma acc for parallel vector(64)
    for (int i = 0; i < n; i++)
#pragma acc for seq
      for (int j = 0; j < n; j++) x[i][j] += 1;
  }
#pragma omp target teams distribute parallel for collapse(2)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) x[i][j] += 1;
}

void product(int n, float c[restrict n][n], const float a[restrict n][n]) {
#pragma acc kernels
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i][j] += a[i][k] * a[k][j];
}

/* Right programs that look like wrong ones. */
// flags: -Wall -Wextra -Werror

/* Nothing was promised, so a dependence is no fault. */
void no_promise(double *x, int n, double *total) {
  double sum = 0;
#pragma acc kernels
  {
    for (int i = 1; i < n; i++) x[i] += x[i - 1];
    for (int i = 0; i < n; i++) sum += x[n - 1 - i];
  }
#pragma acc parallel loop auto
  for (int i = 1; i < n; i++) x[i] += x[i - 1];
#pragma acc serial loop
  for (int i = 1; i < n; i++) x[i] += x[i - 1];
#pragma omp target simd safelen(4)
  for (int i = 4; i < n; i++) x[i] += x[i - 4];
  *total = sum;
}

/* The promise may be true. */
void unproven(double *x, const int *place, int n, int distance) {
#pragma acc parallel loop
  for (int i = 0; i < n; i++) x[place[i]] += 1;
#pragma acc parallel loop
  for (int i = 0; i < n; i++) x[i + distance] = x[i];
#pragma acc parallel loop
  for (int i = 1; i < n; i += 2) x[i] = x[i - 1];
#pragma acc parallel loop
  for (int i = 0; i < 8; i++) x[i + 8] = x[i];
#pragma acc parallel loop
  for (int i = 0; i < n; i++) {
#pragma acc atomic
    x[0] += 1;
  }
}

/* The same gang writes and reads each element, or OpenMP has a barrier of its own. */
void no_barrier_needed(double *x, double *y, int n) {
#pragma acc parallel
  {
#pragma acc loop gang(static: 1)
    for (int i = 0; i < n; i++) x[i] = i;
#pragma acc loop gang(static: 1)
    for (int i = 0; i < n; i++) y[i] = x[i];
  }
#pragma omp target parallel
  {
#pragma omp for
    for (int i = 0; i < n; i++) x[i] = i;
#pragma omp for
    for (int i = 0; i < n; i++) y[i] = x[n - 1 - i];
  }
}

/* Counters, constants and the region's own variables need no clause. */
void nothing_by_default(double *x, int n) {
  enum { OFFSET = 2 };
  int i;
#pragma acc data copy(x[0:n])
#pragma acc parallel loop default(none) firstprivate(n)
  for (i = 0; i < n; i++) {
    double own = i + OFFSET;
    x[i] = own;
  }
}

/* Jumps stay inside, bodies have braces, and a colon may be a conditional's. */
void harmless(double *x, int n) {
#pragma acc kernels copy(x[n > 4 ? 1 : 0:n > 4 ? 3 : n])
  for (int i = 1; i < 4; i++) {
    if (i >= n) break;
    if (x[i] > 0) goto next;
    x[i] = 1;
  next:;
  }
  if (n) {
#pragma acc wait
  }
}

/* Names that directives use are still the program's. */
void keywords(double *copy, int gang, int loop) {
#pragma acc parallel loop gang copy(copy[0:loop]) num_gangs(gang)
  for (int vector = 0; vector < loop; vector++) copy[vector] = gang;
}

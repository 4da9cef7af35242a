// flags: -Minfo
// only: x86_64
#include <math.h>

void clean(double *restrict out, const double *restrict in, int n) {
#pragma acc parallel loop collapse(2)
  for (int i = 1; i < n; i++)
//^ R0401 runs 4 sites at a time
    for (int j = 1; j < n; j++) out[i * n + j] = in[(i - 1) * n + j] + in[i * n + j - 1];
}

void gathers(double *restrict out, const double *restrict in, const int *restrict next, int n) {
#pragma acc kernels
  for (int i = 0; i < n; i++) out[i] = exp(in[next[i]]);
//^ R0401 runs 4 sites at a time
//                                         ^ R0404 is a gather
}

void refused(int n, double out[restrict n][n], const long double in[restrict n][n], const double *aos) {
#pragma acc parallel loop collapse(2)
  for (int i = 0; i < n; i++)
//^ R0402 because of a value of type `const long double`
    for (int j = 0; j < n; j++) {
      out[i][j] = aos[3 * (i * n + j)];
//                ^ R0403 24 bytes apart
      out[i][j] += (double)in[i][j];
    }
}

void refused_in_one_loop(double *restrict out, const double *restrict in, const int *restrict next, int n) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++) out[next[i]] = in[3 * i];
//^ R0402 because of accesses or calls that each lane makes apart
//                            ^ R0404 is a scatter
//                                           ^ R0403 24 bytes apart
}

double reduces(const double *x, const int *place, int n) {
  double sum = 0;
#pragma acc parallel loop reduction(+ : sum)
  for (int i = 0; i < n; i++) sum += x[place[i]];
//                                   ^ R0404 is a gather
  return sum;
}

void counts(int *restrict bins, const int *restrict bin, int n) {
#pragma acc parallel loop
  for (int i = 0; i < n; i++) {
//^ R0402 because of accesses or calls that each lane makes apart
#pragma acc atomic update
    bins[bin[i]] += 1;
//  ^ R0406 its address differs
  }
}

void sparse_rows(double *restrict y, const double *value, const int *start, const int *column, const double *x, int n) {
#pragma acc parallel loop
  for (int i = 0; i < n; i++) {
//^ R0402 because of a loop of gathers whose length differs from site to site
    double sum = 0;
    for (int k = start[i]; k < start[i + 1]; k++) sum += value[k] * x[column[k]];
//                                                                  ^ R0404 is a gather
    y[i] = sum;
  }
}

void transposes(double out[restrict 200][200], const double in[restrict 200][200]) {
#pragma acc parallel loop collapse(2)
  for (int i = 0; i < 200; i++)
//^ R0401 runs 4 sites at a time
    for (int j = 0; j < 200; j++) out[i][j] += in[j][i];
//                                             ^ R0403 transpose the array
}

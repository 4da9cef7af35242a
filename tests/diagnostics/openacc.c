void fill(double *x, int n) {
#pragma acc parallel loop
//< W0205 OpenACC
  for (int i = 0; i < n; i++) x[i] = 0;
}

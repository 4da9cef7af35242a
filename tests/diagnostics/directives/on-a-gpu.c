// flags: --target=cuda
void apply(double *x, int n, double (*function)(double)) {
#pragma acc parallel loop copy(x[0:n])
  for (int i = 0; i < n; i++) x[i] = function(x[i]);
//                                   ^ E0301 `function` holds the host's address of a function
}

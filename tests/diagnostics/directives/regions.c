int by_return(double *x) {
#pragma acc kernels
  if (x[0] > 0) return 1;
//              ^ E0503 a jump cannot leave a compute region
  return 0;
}

void by_goto(double *x) {
#pragma omp target
  if (x[0] > 0) goto end;
//              ^ E0503 a jump cannot leave a compute region
end:;
}

void by_break(double *x, int n) {
  while (n--)
#pragma acc serial
    if (x[n] > 0) break;
//                ^ E0503 a jump cannot leave a compute region
}

void too_few_loops(double *x, int n) {
#pragma acc parallel loop collapse(2)
//      ^ E0503 `parallel loop` here needs 2 nested loops
  for (int i = 0; i < n; i++) x[i] = 0;
}

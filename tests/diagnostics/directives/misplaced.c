#pragma acc wait
//      ^ E0503 `wait` must stand inside a function
#pragma omp end declare target
//      ^ E0503 `end declare target` closes nothing
#pragma acc routine seq
//      ^ E0503 `routine` must be followed by a function, or name one
int not_a_function;

void statements(double *x, int n) {
#pragma acc parallel loop
//      ^ E0503 `parallel loop` must be followed by a `for` loop
  while (n--) x[n] = 0;
#pragma acc data copy(x[0:n])
//      ^ E0503 `data` must be followed by a statement
  int declared = 0;
  x[0] = 1 +
#pragma acc wait
//      ^ E0503 a directive must stand where a statement can
         declared;
  if (n)
#pragma acc declare copy(x[0:n])
//      ^ E0503 `declare` must stand in a block
    ;
#pragma acc kernels
//      ^ E0503 `kernels` must be followed by a statement
}

void in_regions(double *x, int n) {
#pragma acc parallel
  {
#pragma acc update self(x[0:n])
//      ^ E0503 `update` is for host code
#pragma acc kernels
//      ^ E0503 `kernels` is for host code
    x[0] = 0;
#pragma acc loop
//      ^ E0503 `loop` must be followed by a `for` loop
    x[1] = 0;
  }
}

#pragma omp declare target
//      ^ E0503 this `declare target` has no `end declare target`

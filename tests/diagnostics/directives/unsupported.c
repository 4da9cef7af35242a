struct Row { double *values; };

void directives(double *x) {
#pragma acc paralel
//          ^ E0502 did you mean `parallel`?
  x[0] = 0;
#pragma acc mirror
//          ^ E0502 the directive `acc mirror` is not supported
#pragma omp target
  {
#pragma omp cancel parallel
//          ^ E0502 the directive `omp cancel parallel` is not supported
    x[0] = 0;
  }
}

void clauses(double *x, struct Row *rows, int n) {
#pragma acc enter data copyinn(x[0:n])
//                     ^ E0502 did you mean `copyin`?
#pragma acc enter data copyout(x[0:n])
//                     ^ E0502 the clause `copyout` is not supported on `enter data`
#pragma acc enter data copyin(zero: x[0:n])
//                            ^ E0502 `zero` is not supported in `copyin`
#pragma acc enter data copyin(rows[0:n].values[0:n])
//                                     ^ E0502 only subscripts can follow a section
#pragma omp target update to(x[0:n:2])
//                             ^ E0502 a section with a stride is not supported
#pragma acc serial num_gangs(2)
//                 ^ E0502 the clause `num_gangs` is not supported on `serial`
  x[0] = 0;
#pragma acc serial default(shared)
//                 ^ E0502 the clause `default(shared)` is not supported
  x[0] = 0;
#pragma acc serial reduction(/: n)
//                 ^ E0502 the clause `reduction(/:n)` is not supported
  x[0] = 0;
#pragma omp target uses_allocators(omp_default_mem_alloc)
//                 ^ E0502 the clause `uses_allocators` is not supported on `target`
  x[0] = 0;
#pragma omp target parallel for schedule(fastest)
//                              ^ E0502 the clause `schedule(fastest)` is not supported
  for (int i = 0; i < n; i++) x[i] = 0;
}

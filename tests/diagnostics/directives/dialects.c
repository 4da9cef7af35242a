void pgi_with_openacc(double *x) {
#pragma acc region present(x[0:9])
//                 ^ E0504 `present` is a clause of OpenACC
  x[0] = 0;
}

void openacc_with_pgi(double *x) {
#pragma acc kernels local(x[0:9])
//                  ^ E0504 `local` is a clause of PGI Accelerator
  x[0] = 0;
}

void either(double *x) {
#pragma acc update host(x[2:9])
//      ^ E0504 both dialects are in use
}

struct Flags { int bit : 1; };

void forms(int *x, int *v, long double *wide, struct Flags *flags) {
#pragma acc serial
  {
#pragma acc atomic
    x[0] = x[1] + 1;
//  ^ E0506 `atomic` cannot take
#pragma acc atomic read
    x[0]++;
//  ^ E0506 `atomic` cannot take
#pragma acc atomic capture
    x[0] += 1;
//  ^ E0506 `atomic` cannot take
#pragma acc atomic capture
    { *v = x[0]; x[1]++; }
//  ^ E0506 `atomic` cannot take
#pragma acc atomic
    *wide += 1;
//  ^ E0506 `atomic` cannot take
#pragma acc atomic
    flags->bit ^= 1;
//  ^ E0506 `atomic` cannot take
  }
}

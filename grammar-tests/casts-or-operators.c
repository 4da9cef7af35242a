/* Only the names' kinds tell a cast from an operator. */
typedef double T;

void not_casts(int a, int b, int c, int *p, int i, int n, int x, int (*f)(int)) {
  (a) + b * c;
  (p[i]) - b * c;
  (n) && x;
  (a) * b;
  (a) & b;
  (f)(x);
  (a)++ + b;
  sizeof(a) * b;
  sizeof(p)[0];
}

void casts(int b, int *p, int x) {
  (T)*p;
  (T)-b;
  (T)(x);
  (T)+b * x;
  (long)&b;
  (T)++b;
  (T)(int)(T)x / 2;
  (const T *const)p;
  (T(*)[3])p;
  (void (*)(T))0;
  (T){1} + 2;
  (T[]){1, 2}[1];
  sizeof(T) * b;
  sizeof(T) - 1;
  sizeof(T){1};
  sizeof(T *[2]);
  _Alignof(T) + 1;
}

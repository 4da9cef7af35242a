/* Only the names' kinds tell a declaration from an expression. */
typedef double T;

void statements(int a, int b, double (*q)[3], int (*f)(int)) {
  a * b;
  f(b);
  f(*&b) + 1;
  T * c;
  T (*p)[3] = q;
  T (d);
  T (*g)(T), h[2], *const i = 0;
  T (*(*j)(int, ...))[2];
  const T k = 1;
  unsigned l;
}

/* What looks like a call, but takes a type. */
typedef struct { int a[2]; } T;

double builtins(int n, ...) {
  __builtin_va_list list;
  __builtin_offsetof(T, a[1]) * n;
  _Generic(n, int: 1, T *: 2, default: 3) + 1;
  __builtin_types_compatible_p(T, int) - n;
  return __builtin_va_arg(list, double) * __builtin_va_arg(list, T *)->a[0];
}

/* Specifiers that the stock grammar does not know, and declarators of every shape. */
typedef int T;

void declarations(int n, double matrix[restrict static n][n + 1], void (*)(int[*])) {
  double _Complex z;
  long unsigned long int static big;
  _Atomic(T) counter, *_Atomic pointer;
  __typeof__(n) same = n;
  typeof(T *) cursor;
  __auto_type inferred = 1.5;
  _Alignas(16) char bytes[2];
  __attribute__((unused)) int marked __attribute__((aligned(8))), *__attribute__((unused)) other;
  __extension__ __int128 wide;
  struct { unsigned : 3, used : 2; union { int a; }; } bits;
  _Static_assert(sizeof(T) == 4, "four bytes");
}

int old_style(a, b) char *b; { return a + *b; }

/* A typedef's name can be hidden, and comes back when the scope ends. */
typedef int T;

void hidden_by_a_parameter(int T, int x) { (T) - x; }

void hidden_in_blocks(int x) {
  {
    int T = (T) - x;
    T * x;
    {
      typedef long T;
      (T) - x;
    }
    (T) - x;
  }
  (T) - x;
  for (T T = 0; (T) - x;) T * x;
  {
    enum { T };
    (T) - x;
  }
  struct { int T; } s = {.T = (T) - x};
  void prototype(int T);
  (T) - s.T;
T:
  goto T;
}

/* A name is a type or a value by the scope that it is in, and local types and statics are kept. */
#include "../expect.h"

typedef double T;
typedef int pair[2];
typedef int unary(int);
struct shape { char sides; };
enum { LIMIT = 3 };
static const int table[] = {10, 20, 30};

__target__ static int hides_in_a_parameter(int T) { return (T) * 2 + (T) - 1; }
__target__ static unary square;
__target__ static int square(int x) { return x * x; }

CASE(typedef_names) {
  EACH_SITE {
    int b = 3 * one, *p = &b;
    T (*rows)[2] = 0, (x) = 1.5;
    T *y = &x;
    EXPECT((T)*p / 2 == 1.5 && sizeof *rows == 16 && *y == 1.5 && hides_in_a_parameter(4) == 11);
    {
      int T = 4;
      EXPECT((T) * b == 12 && (T) - b == 1 && sizeof(T) == 4);
      {
        typedef char T;
        EXPECT((T) + 257 * one == 1 && sizeof(T) == 1);
      }
      EXPECT((T)++ == 4);
    }
    for (int T = 2; T < 3; T++) EXPECT((T) * b == 6);
    EXPECT(sizeof(T) == 8 && square(b) == 9);
    {
      T T = 2.5;
      unsigned pair = 2;
      EXPECT(T * pair == 5);
    }
    {
      enum { T = 9 };
      EXPECT((T) - b == 6);
    }
    const pair both = {1, 2};
    struct { T T; int pair; } members = {.T = 0.5, .pair = both[1]};
    goto T;
  T:
    EXPECT(members.T * members.pair == 1);
  }
}

CASE(shadowing) {
  int value = 1, LIMIT_ = LIMIT;
  {
    int outer = value, value = outer + 10;
    EACH_SITE {
      EXPECT(value == 11 && outer == 1 && LIMIT_ == 3 && table[site % 3] == 10 * (site % 3 + 1));
      int value = 5, table = 6, square = 7, LIMIT = 8, self = sizeof self;
      EXPECT(value + table + square + LIMIT + self == 30);
    }
  }
  EACH_SITE EXPECT(value == 1);
}

CASE(local_types) {
  typedef struct { short low, high; } range;
  struct shape before = {3};
  struct shape { long sides; enum { ROUND = 7, FLAT } kind; } after = {4, FLAT};
  enum { COUNT = ROUND - 4 };
  range ranges[COUNT] = {{1, 2}, {3, 4}};
  EACH_SITE {
    struct node { struct node *next; struct inner { int value; } inner; } last = {0, {2}}, first = {&last, {1}};
    struct inner copy = first.next->inner;
    EXPECT(sizeof before == 1 && before.sides + after.sides == 7 && after.kind == 8 && ranges[1].high == 4);
    EXPECT(copy.value == 2 && sizeof ranges == 12);
    {
      struct shape;
      struct holder { struct shape *shape; } holder;
      struct shape { double area; } own = {2.5};
      holder.shape = &own;
      EXPECT(holder.shape->area == 2.5);
    }
    _Static_assert(sizeof(range) == 4, "two shorts");
  }
}

CASE(local_statics) {
  static const double weights[] = {0.25, 0.5};
  static int runs;
  runs += one;
  EACH_SITE {
    static const int weights_[2] = {LIMIT, LIMIT + 1};
    static const int *const last = &weights_[1];
    extern const int defined_later;
    int also_later(int);
    EXPECT(weights[1] * *last == 2 && runs == 1 && defined_later == 42 && also_later(one) == 2);
    EXPECT(sizeof __func__ == 14 && __func__[6] == 's');
  }
}

const int defined_later = 42;
int also_later(int x) { return 2 * x; }

int main(void) {
  RUN(typedef_names);
  RUN(shadowing);
  RUN(local_types);
  RUN(local_statics);
  return PASS();
}

/* Tokens that run together, and the operators that the stock grammar groups wrongly. */
struct pair { int x, y[2]; };

void operators(int a, int b, int *p, struct pair *s, double _Complex z) {
  a+++b;
  a - - -b;
  a/ *p;
  10*/* between two operators */2;
  *p++ = -s->y[a, b]--;
  ++*p * !~a;
  sizeof a + sizeof -b * 2;
  a ? b : a ? 1, 2 : 3;
  a = b ?: a;
  *p = s->x += a <<= 1;
  a & b == 1 | a ^ b && a || b;
  __real__ z = *++p = 1;
  *(int *)&s->y[0] += 1;
  __real__ z * __imag__ z;
  0x1p+3 + 1e-2 - 0xE - .5f + L'a' + *"one" "two";
  struct pair all[] = {[0 ... 1].y[1] = 2, {.x = 1}, 3,};
  p<:0:> = 1;
}

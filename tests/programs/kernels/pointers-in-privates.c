/* Pointers between an entry's variables follow each chunk's copies, wherever they are kept. */
#include "../check.h"
#include "targetDP.h"
#define N 40009

struct work {
  int site;
  int *scratch;
};

__target__ static void bump(struct work *work) { work->scratch[0] += work->site; }

__targetEntry__ void in_a_struct(int *out) {
  int scratch[1] = {1};
  struct work work = {0, scratch}, *const indirect = &work;
  __targetTLPNoStride__(int i, N) {
    indirect->site = i;
    bump(indirect);
    out[i] = scratch[0];
  }
}

__targetEntry__ void into_itself(int *out) {
  struct {
    int values[2], *cursor;
  } buffer = {{1, 0}, NULL};
  buffer.cursor = buffer.values;
  __targetTLPNoStride__(int i, N) {
    buffer.values[0] += i;
    out[i] = *buffer.cursor;
  }
}

__targetEntry__ void through_a_table(int *out) {
  int first = 0, second = 1, *table[2] = {&first, &second}, **row = table + 1;
  __targetTLPNoStride__(int i, N) {
    **row += i;
    out[i] = first + second;
  }
}

int main(void) {
  void (*const entries[])(int *) = {in_a_struct, into_itself, through_a_table};
  int *out;
  targetCallocUnified((void **)&out, N * sizeof *out);
  for (int entry = 0; entry < 3; entry++) {
    entries[entry] __targetLaunchNoStride__(N)(out);
    targetSynchronize();
    for (int i = 0; i < N; i++) {
      CHECK(out[i] == i + 1);
      out[i] = 0;
    }
  }
  return PASS();
}

// flags: -Wno-missing-braces -Wno-missing-field-initializers -Wno-override-init
/* Designators, elided braces, strings and compound literals. */
#include <stddef.h>

#include "../expect.h"

typedef struct { int x, y; } point_t;
typedef struct { char name[4]; point_t corners[2]; double weight; } box_t;
enum { FIRST, SECOND, THIRD };

__targetConst__ box_t t_boxes[] = {[1].corners[1] = {5, 6}, 2.5, "end", [0] = {"abc", 1, 2}};
__targetConst__ double t_weights[5] = {[1 ... 3] = 1.0 / 4, 2};
__targetConst__ const double *t_middle = &t_weights[2];
static const char *const words[] = {[THIRD] = "three", [FIRST] = "one"};

__target__ static int sum(const int *values, int count) { return count ? *values + sum(values + 1, count - 1) : 0; }
__target__ static int area(point_t size) { return size.x * size.y; }

CASE(designators) {
  EACH_SITE {
    int sparse[] = {[4] = 5, 6, [1] = one, 2, [4] = 7}, grid[2][3] = {1, 2, 3, 4}, scalar = {3}, empty[2] = {};
    EXPECT(sizeof sparse == 24 && sum(sparse, 6) == 16 && sparse[2] == 2 && grid[1][0] == 4 && !grid[1][2]);
    point_t point = {.y = 2, .x = one};
    box_t elided = {"abcd", 1, 2, 3, 4, 5}, mixed = {.corners = {point, [1].y = 9}, 1.5}, zero = {0};
    EXPECT(elided.name[3] == 'd' && elided.corners[1].x == 3 && elided.weight == 5 && scalar + empty[1] == 3);
    EXPECT(mixed.corners[0].y == 2 && mixed.corners[1].y == 9 && mixed.weight == 1.5 && !zero.corners[1].y);
    int ranged[4] = {[0 ... 2] = one};
    EXPECT(sum(ranged, 4) == 3);
    unsigned char narrowed[] = {255 + one, 2.9 * one};
    float rounded[] = {0.1 * one, one};
    EXPECT(narrowed[0] == 0 && narrowed[1] == 2 && rounded[0] == 0.1f);
    EXPECT(sizeof t_boxes / sizeof *t_boxes == 3 && t_boxes[1].weight == 2.5 && t_boxes[2].name[2] == 'd');
    EXPECT(t_boxes[0].corners[0].y == 2 && t_weights[3] + t_weights[4] == 2.25 && t_middle[2] == 2);
  }
}

CASE(strings) {
  EACH_SITE {
    char joined[] = "a\x41" "1" "\0z", padded[6] = {"hi"}, exact[2] = "no", rows[][3] = {"ab", "c"};
    char *pointer = "what?\?! // \"/*\\";
    unsigned char bytes[] = "é\377";
    const wchar_t wide[] = L"é" "z";
    joined[0] += one;
    EXPECT(sizeof joined == 6 && joined[0] == 'b' && joined[2] == '1' && joined[4] == 'z' && !padded[5]);
    EXPECT(exact[one] == 'o' && rows[one][0] == 'c' && pointer[6] == '!' && pointer[14] == '\\' && "xyz"[one] == 'y');
    EXPECT(sizeof bytes == 4 && bytes[0] == 0xC3 && bytes[2] == 255 && wide[0] == 0xE9 && wide[one] == 'z');
    EXPECT(words[2 * one][1] == 'h' && !words[SECOND] && sizeof u8"é" == 3 && sizeof U"é" == 8);
  }
}

CASE(compound_literals) {
  const int *before = (const int[]){10, 20};
  EACH_SITE {
    int *kept = (int[]){1, 2, site};
    point_t *point = &(point_t){.y = 3};
    kept[0] += 5, point->x = 2;
    EXPECT(sum(kept, 3) == 8 + site && area(*point) == 6 && area((point_t){4, 5}) == 20 && before[one] == 20);
    EXPECT(++(int){one} == 2 && ((int){one} += 2) == 3 && sizeof (char[]){1, 2, 3} == 3);
    EXPECT((point_t){7, 8}.y == 8);
    for (int round = 0; round < 3; round++) {
      int *fresh = (int[2]){round};
      EXPECT(fresh[0] == round && fresh[1]++ == 0);
    }
    int count = 0, *unused = one ? kept : (int[]){count++};
    EXPECT(count == 0 && unused == kept);
  }
}

int main(void) {
  RUN(designators);
  RUN(strings);
  RUN(compound_literals);
  return PASS();
}

/* What a region tells the launches in it. */
// only: cuda
// with: parts/block-size.cu
#include "parts/lowered.h"

void find_block_size(int *size);
int tdp_are_separate(const void *const *pointers, int count);

static int block_size_for(long wanted) {
  int size;
  tdp_construct *region = begin(CONSTRUCT(TDP_COMPUTE, WHOLE(TDP_OUT, size)));
  tdp_use_block_size(wanted);
  find_block_size(region->items[0].device);
  tdp_end(region);
  return size;
}

static int are_separate(tdp_construct *region) {
  tdp_begin(region);
  const int answer = tdp_are_separate((const void *[]){region->items[0].device, region->items[1].device}, 2);
  tdp_end(region);
  return answer;
}

int main(void) {
  static int a[9000], b[10];
  int *later = a + 4000;
  CHECK(block_size_for(96) == 96 && block_size_for(5) == 5 && block_size_for(100000) <= 1024);
  CHECK(are_separate(CONSTRUCT(TDP_COMPUTE, SECTION(COPY, a, 1, 8), SECTION(COPY, b, 1, 8))));
  CHECK(!are_separate(CONSTRUCT(TDP_COMPUTE, SECTION(COPY, a, 8000, 8), SECTION(COPY, later, 4000, 8))));
  return pass();
}

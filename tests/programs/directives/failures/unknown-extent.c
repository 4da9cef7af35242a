/* Nothing shows how much of `table` the loop reads, and no clause has mapped it. */
// only: cuda
static void look_up(int *keys, const int *table) {
#pragma acc parallel loop copy(keys[0:2]) // stops: `table` points to data that is not on the device
  for (int i = 0; i < 2; i++) keys[i] = table[keys[i]];
}

int main(void) {
  int keys[2] = {1, 0}, values[2] = {5, 6};
  look_up(keys, values);
  return 0;
}

/* A `present` clause names data whose region has ended. */
// only: cuda
int main(void) {
  double field[8] = {0};
#pragma acc data copy(field)
  field[0] = 1;
#pragma acc parallel loop present(field[0:8]) // stops: `field[0:8]` (64 bytes
  for (int i = 0; i < 8; i++) field[i] = i;
  return 0;
}

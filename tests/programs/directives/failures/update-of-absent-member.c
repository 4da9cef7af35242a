/* A struct is mapped, but not what its member points to. */
// only: cuda
int main(void) {
  double values[8] = {0};
  struct { double *values; } field = {values};
#pragma acc enter data copyin(field)
#pragma acc update self(field.values[0:8]) // stops: `field.values[0:8]` (64 bytes
  return 0;
}

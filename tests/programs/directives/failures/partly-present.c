/* A region asks for more of an array than the region around it mapped. */
// only: cuda
int main(void) {
  double field[8] = {0};
#pragma omp target data map(to: field[0:4])
  {
#pragma omp target map(tofrom: field[2:6]) // stops: `field[2:6]` is only partly present
    field[7] = 1;
  }
  return 0;
}

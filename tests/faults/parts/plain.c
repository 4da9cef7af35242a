/* It has nothing of targetDP in it. */

double first(const double *values) {
  return values[0];
}

typedef struct {
  double times, plus;
} factors;

__targetEntry__ void scale(double *x, int length, factors by);

/* What the rewritten kernels learn at run time, as the originals do. This is valid C, C++ and ISPC. */
struct Parameters {
  int edge, sites;
  int rows, columns; /* of the 2-D kernels' plane */
  int groups, ell_width;
  const int *ell_column;
  double a, omega, dt, gamma, activation, frame;
  int cv[19][3], cx[9], cy[9];
  double wv[19], w[9];
  float wave_weights[5];
  double filter[3][3][3];
  double group_energy[12];
};

/* Routines and variables that one file defines and another uses. */
extern int weights[4];
#pragma acc declare create(weights)

#pragma acc routine seq
int weighted(int value);

#pragma omp declare target
extern int bias;
int biased(int value);
#pragma omp end declare target

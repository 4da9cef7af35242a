/* OpenACC's routines under their own symbol names, for objects that were compiled without our openacc.h. */
#define TDP_ACC_LABEL(name)
#include "openacc_calls.c"

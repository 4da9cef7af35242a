#include "targetDP.h"
#undef VVL
#define VVL 4
//< E0203 from 1 to 4

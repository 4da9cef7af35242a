#include "targetDP.h"
#undef __targetTLP__
#define __targetTLP__(i, n) for (i = 0; i < n; i += VVL)
//< E0202 `#ifndef __targetTLP__`

#ifndef __targetILP__
#define __targetILP__(v) for (v = 0; v < VVL; v++)
#endif

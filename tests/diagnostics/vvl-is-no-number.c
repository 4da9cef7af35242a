#define VVL 0
//< E0203 whole number
#include "targetDP.h"

#pragma once
#include "targetDP.h"

static __targetEntry__ void clear(int *data, int n) { __targetTLPNoStride__(int i, n) data[i] = 0; }
